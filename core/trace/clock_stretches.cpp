#include "core/trace/clock_stretches.h"

#include <algorithm>
#include <cmath>

namespace smscope {
namespace {

constexpr double least_ns_per_cycle = 0.2; // 5 GHz
constexpr double most_ns_per_cycle = 20;   // 50 MHz

/// The longest stretch at the front of `pairs`.
ClockStretch longest_stretch(ClockPairs pairs, double tolerance_ns) {
    ClockStretch stretch{pairs, LineRegion(tolerance_ns, least_ns_per_cycle, most_ns_per_cycle), {}};
    const auto fits = [&](const ClockPair& pair) {
        return stretch.region.admits(stretch.x(pair.clock), stretch.y(pair.ns));
    };
    // A misfit with good readings on both sides is no change of rate: its warp was held up between reading
    // the two clocks.
    const auto is_stray = [&](size_t at) {
        constexpr size_t neighbours = 3;
        const bool has_neighbours = at > neighbours && at + neighbours < pairs.size();
        return has_neighbours && std::ranges::all_of(pairs.subspan(at + 1, neighbours), fits);
    };
    size_t length = 1;
    for (size_t at = 1; at < pairs.size(); ++at) {
        if (fits(pairs[at])) {
            stretch.region.add(stretch.x(pairs[at].clock), stretch.y(pairs[at].ns));
            length = at + 1;
        } else if (!is_stray(at)) {
            break;
        }
    }
    stretch.pairs = pairs.first(length);
    stretch.line = stretch.region.centre();
    return stretch;
}

/// Where the two stretches' lines cross, in cycles from the first one's start; not finite if they never do.
double crossing_of(const ClockStretch& before, const ClockStretch& after) {
    const ClockPair origin = after.pairs.front();
    const double gap_ns = before.line.at(before.x(origin.clock)) - (before.y(origin.ns) + after.line.offset);
    return before.x(origin.clock) + gap_ns / (after.line.slope - before.line.slope);
}

/// A stretch runs on past a change of rate, until the drift exceeds the tolerance. The change really lies
/// where its line crosses the next one's, so its readings beyond that are handed on. `rest` begins with
/// `next`.
void move_boundary_back(ClockStretch& last, ClockStretch& next, ClockPairs rest, double tolerance_ns) {
    const double crossing = crossing_of(last, next);
    const auto cut = std::ranges::partition_point(
        last.pairs, [&](const ClockPair& pair) { return last.x(pair.clock) <= crossing; });
    const auto kept = static_cast<size_t>(cut - last.pairs.begin());
    const size_t handed_on = last.pairs.size() - kept;
    if (kept < 2 || handed_on == 0) {
        return;
    }
    ClockStretch widened = longest_stretch({last.pairs.data() + kept, handed_on + rest.size()}, tolerance_ns);
    const bool still_explains_next = widened.pairs.size() > handed_on + next.pairs.size() / 2;
    if (still_explains_next) {
        next = std::move(widened);
        last = longest_stretch(last.pairs.first(kept), tolerance_ns);
    }
}

} // namespace

std::vector<ClockStretch> stretches_of(ClockPairs pairs, double tolerance_ns) {
    std::vector<ClockStretch> stretches;
    const ClockPair* const end = pairs.data() + pairs.size();
    for (ClockPairs rest = pairs; !rest.empty();) {
        ClockStretch next = longest_stretch(rest, tolerance_ns);
        if (!stretches.empty()) {
            move_boundary_back(stretches.back(), next, rest, tolerance_ns);
        }
        rest = {next.pairs.data() + next.pairs.size(), end};
        stretches.push_back(std::move(next));
    }
    return stretches;
}

ClockCurve curve_through(const std::vector<ClockStretch>& stretches, std::int64_t timer_step_ns) {
    const double half_step_ns = static_cast<double>(timer_step_ns) / 2;
    ClockCurve curve;
    const auto add_knot = [&](const ClockStretch& stretch, std::int64_t clock) {
        curve.extend({.clock = clock,
                      .ns = stretch.pairs.front().ns,
                      .offset_ns = stretch.line.at(stretch.x(clock)) + half_step_ns,
                      .ns_per_cycle = stretch.line.slope});
    };
    for (size_t i = 0; i < stretches.size(); ++i) {
        const ClockStretch& stretch = stretches[i];
        add_knot(stretch, stretch.pairs.front().clock);
        add_knot(stretch, stretch.pairs.back().clock);
        if (i + 1 == stretches.size()) {
            break;
        }
        // In the gap before the next stretch, the rate changes where the two lines cross.
        const ClockStretch& next = stretches[i + 1];
        const double crossing = crossing_of(stretch, next);
        if (crossing > 0 && crossing < stretch.x(next.pairs.front().clock)) {
            add_knot(stretch, stretch.pairs.front().clock + std::llround(crossing));
        }
    }
    return curve;
}

} // namespace smscope
