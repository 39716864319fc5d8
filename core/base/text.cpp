#include "core/base/text.h"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

namespace smscope {
namespace {

size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), size_t{0});
    for (const char letter : from) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i < row.size(); ++i) {
            const size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
            diagonal = row[i];
            row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
        }
    }
    return row.back();
}

bool is_unprintable(char32_t letter) {
    const bool is_control = letter < 0x20 || (letter >= 0x7f && letter <= 0x9f);
    const bool is_line_break = letter == 0x2028 || letter == 0x2029;
    const bool sets_direction = letter == 0x061c || letter == 0x200e || letter == 0x200f ||
                                (letter >= 0x202a && letter <= 0x202e) ||
                                (letter >= 0x2066 && letter <= 0x2069);
    return is_control || is_line_break || sets_direction;
}

} // namespace

std::string_view trim(std::string_view text) {
    constexpr std::string_view space = " \t\r\n";
    const size_t first = text.find_first_not_of(space);
    if (first == std::string_view::npos) {
        return {};
    }
    return text.substr(first, text.find_last_not_of(space) - first + 1);
}

std::string to_lower(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') {
            letter = static_cast<char>(letter - 'A' + 'a');
        }
    }
    return lower;
}

std::string sentence_case(std::string_view text) {
    std::string sentence(text);
    if (!sentence.empty() && sentence[0] >= 'a' && sentence[0] <= 'z') {
        sentence[0] = static_cast<char>(sentence[0] - 'a' + 'A');
    }
    return sentence;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    std::string joined;
    for (size_t i = 0; i < parts.size(); ++i) {
        joined.append(i == 0 ? "" : separator).append(parts[i]);
    }
    return joined;
}

std::string printable(std::string_view text) {
    std::string valid;
    utf8::unchecked::replace_invalid(text.begin(), text.end(), std::back_inserter(valid));
    std::string safe;
    for (auto at = valid.cbegin(); at != valid.cend();) {
        const char32_t letter = utf8::unchecked::next(at);
        utf8::unchecked::append(is_unprintable(letter) ? U' ' : letter, std::back_inserter(safe));
    }
    return safe;
}

std::string printable_lines(std::string_view text) {
    std::vector<std::string> lines;
    for (const std::string_view line : split(text, '\n')) {
        lines.push_back(printable(line));
    }
    return join(lines, "\n");
}

std::optional<double> parse_number(std::string_view text) {
    text = trim(text);
    if (text.starts_with('+') && !text.starts_with("+-")) {
        text.remove_prefix(1);
    }
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) {
        return std::nullopt;
    }
    return value;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& candidates) {
    const std::string lower = to_lower(word.substr(0, 64));
    const std::string* best = nullptr;
    size_t best_distance = std::max<size_t>(2, lower.size() / 3) + 1;
    for (const std::string& candidate : candidates) {
        const std::string name = to_lower(candidate);
        const bool is_part = std::min(name.size(), lower.size()) >= 3 &&
                             (name.find(lower) != std::string::npos || lower.find(name) != std::string::npos);
        const size_t distance = std::min(edit_distance(lower, name), is_part ? 2 : SIZE_MAX);
        if (distance < best_distance) {
            best_distance = distance;
            best = &candidate;
        }
    }
    return best != nullptr ? fmt::format(" Did you mean '{}'?", *best) : "";
}

} // namespace smscope
