#include "core/formats/decimal.h"

#include <algorithm>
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

    ScaledNumber number;
    const int written = static_cast<int>(whole.size() + fraction.size());
    const int kept = static_cast<int>(whole.size()) + power;
    for (int i = 0; i < std::max(written, kept); ++i) {
        const auto at = static_cast<size_t>(i);
        const int digit =
            i >= written ? 0 : (at < whole.size() ? whole[at] : fraction[at - whole.size()]) - '0';
        number.digits += i < written && (digit != 0 || number.digits > 0) ? 1 : 0;
        if (i >= kept) {
            number.value += i == kept && digit >= 5 ? 1 : 0;
            number.exact = number.exact && digit == 0;
        } else if (number.value >= max_imported_number / 10) {
            return {};
        } else {
            number.value = number.value * 10 + digit;
        }
    }
    number.padding = std::max(0, kept - written);
    number.value = negative ? -number.value : number.value;
    return number;
}

} // namespace smscope
