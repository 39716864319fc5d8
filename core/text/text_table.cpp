#include "core/text/text_table.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>
#include <cctype>

namespace smscope {
namespace {

size_t letters_in(std::string_view text) {
    return static_cast<size_t>(std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; }));
}

} // namespace

std::string text_table(const TextRows& rows, std::string_view alignment) {
    std::vector<size_t> widths(alignment.size());
    for (const auto& row : rows) {
        for (size_t column = 0; column < row.size(); ++column) {
            widths.at(column) = std::max(widths[column], letters_in(row[column]));
        }
    }
    std::string text;
    for (const auto& row : rows) {
        for (size_t column = 0; column < row.size(); ++column) {
            const std::string padding(widths[column] - letters_in(row[column]), ' ');
            const std::string cell = printable(row[column]);
            text += "  " + (alignment[column] == 'r' ? padding + cell : cell + padding);
        }
        text.erase(text.find_last_not_of(' ') + 1) += '\n';
    }
    return text;
}

std::string rows_left_out_text(size_t count, size_t shown, size_t indent) {
    if (count <= shown) {
        return {};
    }
    const std::string advice = advice_for({Remedy::Action::show_more_rows}, Voice::command_line);
    return fmt::format("{:{}}and {} more; {}\n", "", indent, count - shown, advice);
}

std::string wrapped_text(std::string_view text, size_t indent) {
    constexpr size_t width = 100;
    std::string wrapped;
    size_t column = width;
    for (const std::string_view word : split(text, ' ')) {
        // A unit stays with its number.
        const bool is_unit = letters_in(word) <= 4 && !wrapped.empty() &&
                             std::isdigit(static_cast<unsigned char>(wrapped.back())) != 0;
        if (column + letters_in(word) >= width && !is_unit) {
            wrapped += wrapped.empty() ? "" : "\n";
            wrapped.append(indent, ' ');
            column = indent;
        } else {
            wrapped += ' ';
        }
        wrapped += printable(word);
        column += letters_in(word) + 1;
    }
    return wrapped + '\n';
}

} // namespace smscope
