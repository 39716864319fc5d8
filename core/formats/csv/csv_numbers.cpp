#include "core/formats/csv/csv_numbers.h"

#include "core/base/text.h"
#include "core/formats/csv/csv_records.h"
#include "core/formats/input/errors.h"
#include "core/formats/input/names.h"
#include "core/formats/input/numbers.h"

#include <algorithm>
#include <span>

namespace smscope {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

char other_mark(char mark) {
    return mark == '.' ? ',' : '.';
}

/// The decimal mark that this number proves by itself; 0 for "1234", and for "1,234", which reads both ways.
char own_decimal_mark(std::string_view number) {
    const size_t first = number.find_first_of(".,");
    const size_t last = number.find_last_of(".,");
    if (first == std::string_view::npos) {
        return 0;
    }
    if (first != last) {
        return number[first] == number[last] ? other_mark(number[last]) : number[last];
    }
    std::string_view before = number.substr(0, first);
    before.remove_prefix(before.starts_with('-') || before.starts_with('+') ? 1 : 0);
    const std::string_view after = number.substr(first + 1);
    const bool could_group = !before.empty() && before.size() <= 3 && before[0] != '0' && after.size() == 3 &&
                             after.find_first_not_of(decimal_digits) == std::string_view::npos;
    return could_group ? '\0' : number[first];
}

/// The length of the sign for thousands that `text` starts with, or 0.
size_t grouping_length(std::string_view text, char decimal_mark) {
    if (decimal_mark != 0 && text.starts_with(other_mark(decimal_mark))) {
        return 1;
    }
    // The last three are no-break spaces and a typographic apostrophe.
    for (const std::string_view sign : {" ", "'", "_", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x99"}) {
        if (text.starts_with(sign)) {
            return sign.size();
        }
    }
    return 0;
}

/// `text` with no grouping, and a point for its decimal mark. Grouping stands before three digits, or two in
/// India; anywhere else it becomes '?', so that the result fails as a number.
std::string with_point(std::string_view text, char decimal_mark) {
    std::string number;
    while (!text.empty()) {
        const char first = text.front();
        const size_t grouping = grouping_length(text, decimal_mark);
        text.remove_prefix(std::max<size_t>(grouping, 1));
        if (grouping == 0) {
            number += first == decimal_mark ? '.' : first;
            continue;
        }
        const size_t digits = std::min(text.find_first_not_of(decimal_digits), text.size());
        const bool is_indian = digits == 2 && text.size() > 5 && text[2] == first;
        if (digits != 3 && !is_indian) {
            number += '?';
        }
    }
    return number;
}

/// Splits "12.5 us" after its last digit.
std::pair<std::string_view, std::string_view> number_and_unit(std::string_view cell) {
    cell = trim(cell);
    const size_t end = cell.find_last_of(decimal_digits) + 1;
    return {cell.substr(0, end), trim(cell.substr(end))};
}

} // namespace

char CsvNumbers::find_proven_mark() const {
    CsvRecords records(header_.body, header_.separator, origin_, header_.line + 1);
    while (records.next()) {
        for (const auto& place : std::span(header_.places).subspan(static_cast<size_t>(Column::start))) {
            if (!place || records.is_comment() || place->index >= records.cells().size()) {
                continue;
            }
            if (const char mark = own_decimal_mark(number_and_unit(records.cells()[place->index]).first)) {
                return mark;
            }
        }
    }
    return 0;
}

char CsvNumbers::decimal_mark_of(Column column, std::string_view cell, bool expect_whole) {
    const size_t at = cell.find_first_of(".,");
    if (const char mark = own_decimal_mark(cell); mark != 0 || at == std::string_view::npos) {
        return mark;
    }
    if (!proven_mark_) {
        proven_mark_ = find_proven_mark();
    }
    if (*proven_mark_ != 0) {
        return *proven_mark_;
    }
    // Programs print a point, and so do spreadsheets that do not split cells with semicolons.
    if (header_.separator != ';' && (cell[at] == '.' || expect_whole)) {
        return '.';
    }
    fail(ErrorKind::bad_input,
         "{} is {}, where '{}' may mark decimals or thousands, and no other number tells. Save the file "
         "without thousands separators, and with commas between cells.",
         header_[column]->name, excerpt(cell), cell[at]);
}

std::int64_t CsvNumbers::whole(Column column, std::string_view cell, std::int64_t least, std::int64_t most) {
    // "1.000" reads as it stands, but may be a thousand.
    auto number =
        cell.find('.') == std::string_view::npos ? whole_number_in(cell, least, most) : std::nullopt;
    if (!number) {
        const std::string_view digits = trim(cell);
        number = whole_number_in(with_point(digits, decimal_mark_of(column, digits, true)), least, most);
    }
    if (!number) {
        fail(ErrorKind::bad_input, "{}", not_a_whole_number(header_[column]->name, cell, least, most));
    }
    return *number;
}

std::int64_t CsvNumbers::time(Column column, std::string_view cell, std::optional<int> power) {
    if (power && std::ranges::all_of(cell, [](char letter) { return letter >= '0' && letter <= '9'; })) {
        if (const auto number = parse_scaled(cell, *power)) {
            return number->value;
        }
    }
    const std::string& name = header_[column]->name;
    const auto [digits, unit] = number_and_unit(cell);
    if (digits.empty() || digits.starts_with('#')) {
        fail(ErrorKind::bad_input, "{} is {}, but must be a number.", name,
             cell.empty() ? "empty" : excerpt(cell));
    }
    if (!unit.empty() && unit != ".") {
        power = column < Column::start_clock ? power_of_time_unit(plain_name(unit)) : std::nullopt;
        if (!power) {
            fail(ErrorKind::bad_input, "{} is {}, in an unknown unit. Use ns, us, ms or s.", name,
                 excerpt(cell));
        }
    }
    if (!power) {
        fail(ErrorKind::bad_input, Remedy{Remedy::Action::give_time_unit},
             "the unit of column '{0}' is unknown. Call it '{0}_ns' (or _us, _ms, _s, _clock).", name);
    }
    const auto number =
        parse_scaled(with_point(digits, decimal_mark_of(column, digits, *power == 0)), *power);
    if (!number) {
        fail(ErrorKind::bad_input, "{} is {}, which is not a number, or too large a one.", name,
             excerpt(cell));
    }
    if (number->digits >= 3 && number->padding > 6 && digits.find_first_of("eE") != std::string_view::npos) {
        fail(ErrorKind::bad_input,
             "{} is {}, which has lost its last digits, as happens in spreadsheets. Use the original file.",
             name, excerpt(cell));
    }
    return number->value;
}

} // namespace smscope
