#include "core/formats/input/numbers.h"

#include "core/formats/input/errors.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace smscope {
namespace {

/// Takes a sign off `text`, and says whether it was a minus.
bool take_sign(std::string_view& text) {
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+')) {
        text.remove_prefix(1);
    }
    return negative;
}

std::string_view take_digits(std::string_view& text) {
    const auto end = std::find_if(text.begin(), text.end(), [](char c) { return c < '0' || c > '9'; });
    const std::string_view digits = text.substr(0, static_cast<size_t>(end - text.begin()));
    text.remove_prefix(digits.size());
    return digits;
}

} // namespace

std::optional<ScaledNumber> parse_scaled(std::string_view text, int power) {
    constexpr size_t longest = 400;
    if (text.size() > longest) {
        return {};
    }
    const bool negative = take_sign(text);
    const std::string_view whole = take_digits(text);
    std::string_view fraction;
    if (text.starts_with('.')) {
        text.remove_prefix(1);
        fraction = take_digits(text);
    }
    if (text.starts_with('e') || text.starts_with('E')) {
        text.remove_prefix(1);
        const bool down = take_sign(text);
        const std::string_view digits = take_digits(text);
        std::uint8_t exponent = 0;
        if (std::from_chars(digits.data(), digits.data() + digits.size(), exponent).ec != std::errc()) {
            return {};
        }
        power += down ? -exponent : exponent;
    }
    if (!text.empty() || (whole.empty() && fraction.empty())) {
        return {};
    }

    // The digits are walked as one row. The scaled point stands after `kept` of them, which may be past the
    // end.
    const int written = static_cast<int>(whole.size() + fraction.size());
    const int kept = static_cast<int>(whole.size()) + power;
    const auto digit_at = [&](size_t at) {
        return (at < whole.size() ? whole[at] : fraction[at - whole.size()]) - '0';
    };
    ScaledNumber number;
    for (int at = 0; at < std::max(written, kept); ++at) {
        const int digit = at < written ? digit_at(static_cast<size_t>(at)) : 0;
        if (at < written && (digit != 0 || number.digits > 0)) {
            ++number.digits;
        }
        if (at < kept) {
            if (number.value >= max_imported_number / 10) {
                return {};
            }
            number.value = number.value * 10 + digit;
        } else {
            const bool rounds_up = at == kept && digit >= 5;
            number.value += rounds_up ? 1 : 0;
            number.exact = number.exact && digit == 0;
        }
    }
    number.padding = std::max(0, kept - written);
    number.value = negative ? -number.value : number.value;
    return number;
}

std::optional<std::int64_t> whole_number_in(std::string_view text, std::int64_t least, std::int64_t most) {
    const auto number = parse_scaled(text, 0);
    if (!number || !number->exact || number->value < least || number->value > most) {
        return {};
    }
    return number->value;
}

std::string not_a_whole_number(std::string_view name, std::string_view text, std::int64_t least,
                               std::int64_t most) {
    return fmt::format("{} is {}, but must be a whole number from {} to {}.", name,
                       text.empty() ? "empty" : excerpt(text), least, most);
}

std::optional<Dim3> parse_extents(std::string_view text, std::uint32_t missing) {
    constexpr std::string_view separators = "[]()\"xX, \t\r\n";
    std::array extents{missing, missing, missing};
    size_t count = 0;
    for (size_t at = text.find_first_not_of(separators); at != std::string_view::npos;) {
        const size_t end = text.find_first_of(separators, at);
        const auto number = whole_number_in(text.substr(at, end - at), 0, UINT32_MAX);
        if (count == extents.size() || !number) {
            return {};
        }
        extents[count++] = static_cast<std::uint32_t>(*number);
        at = text.find_first_not_of(separators, end);
    }
    return count > 0 ? std::optional(Dim3{extents[0], extents[1], extents[2]}) : std::nullopt;
}

} // namespace smscope
