#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace smscope {

/// Imported numbers stay within this, so that the sum or difference of two never overflows.
inline constexpr std::int64_t max_imported_number = 4'000'000'000'000'000'000;

struct ScaledNumber {
    std::int64_t value = 0;
    bool exact = true; ///< No digit was rounded away.
    int digits = 0;    ///< Significant digits written.
    int padding = 0;   ///< Zeros that `value` has past the digits written.
};

/// A decimal number such as "-12.5e3", times 10^power, rounded to an integer. It never passes through a
/// double, which cannot hold a timestamp since 1970 to the nanosecond.
std::optional<ScaledNumber> parse_scaled(std::string_view text, int power);

} // namespace smscope
