#pragma once

#include "core/trace/clock_curve.h"
#include "core/trace/line_region.h"

namespace smscope {

/// The two clocks are read by two instructions, up to this far apart.
inline constexpr double reading_slack_ns = 40;

/// Consecutive readings of one SM that a single clock rate explains. Its lines give ns (y) from cycles (x),
/// both counted from its first reading.
struct ClockStretch {
    ClockPairs pairs;
    LineRegion region; ///< Every line that passes near enough to them all.
    Line line;         ///< The one that is used.

    [[nodiscard]] double x(std::int64_t clock) const {
        return static_cast<double>(clock - pairs.front().clock);
    }
    [[nodiscard]] double y(std::int64_t ns) const { return static_cast<double>(ns - pairs.front().ns); }
    [[nodiscard]] double length_ns() const { return y(pairs.back().ns); }
};

/// Cuts readings, which are sorted by cycle, wherever no line stays within `tolerance_ns` of them all. The
/// stretches view `pairs`.
std::vector<ClockStretch> stretches_of(ClockPairs pairs, double tolerance_ns);

/// One continuous, rising curve through the stretches, so that the order of events on an SM is kept. A timer
/// rounds down, so the curve is raised by half its step.
ClockCurve curve_through(const std::vector<ClockStretch>& stretches, std::int64_t timer_step_ns);

} // namespace smscope
