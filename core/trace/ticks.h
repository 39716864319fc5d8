#pragma once

#include <cstdint>
#include <string>

namespace smscope {

/// A time in the trace's TimeUnit, counted from the first block's start.
using Ticks = std::int64_t;
enum class TimeUnit { nanoseconds, cycles };

/// Times beyond this are refused, so that no difference or sum of two can overflow.
inline constexpr Ticks max_ticks = Ticks{1} << 61;

struct TimeRange {
    Ticks start = 0;
    Ticks end = 0;

    [[nodiscard]] Ticks length() const { return end - start; }
    bool operator==(const TimeRange&) const = default;
};

/// "207.4 µs" or "5,412 cycles"
std::string format_ticks(double ticks, TimeUnit unit);

} // namespace smscope
