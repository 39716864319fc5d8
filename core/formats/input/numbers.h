#pragma once

#include "core/base/dim3.h"

#include <cstdint>
#include <optional>
#include <string>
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

/// Empty unless `text` is a whole number from `least` to `most`.
std::optional<std::int64_t> whole_number_in(std::string_view text, std::int64_t least, std::int64_t most);
/// Why whole_number_in() refused `text`, the value of `name`.
std::string not_a_whole_number(std::string_view name, std::string_view text, std::int64_t least,
                               std::int64_t most);

/// The extents in "256", "16x16", "[16, 16, 1]" or "(16,16)". Those left out are `missing`.
std::optional<Dim3> parse_extents(std::string_view text, std::uint32_t missing = 1);

} // namespace smscope
