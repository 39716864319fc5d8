#include "core/trace/clock_curve.h"

#include <algorithm>
#include <cmath>

namespace smscope {

void ClockCurve::extend(const Knot& knot) {
    if (!knots_.empty()) {
        Knot& last = knots_.back();
        const double rise_ns = static_cast<double>(knot.ns - last.ns) + knot.offset_ns - last.offset_ns;
        if (knot.clock <= last.clock || rise_ns <= 0) {
            return;
        }
        last.ns_per_cycle = rise_ns / static_cast<double>(knot.clock - last.clock);
    }
    knots_.push_back(knot);
}

ClockCurve ClockCurve::shifted_by(std::int64_t cycles) const {
    ClockCurve shifted = *this;
    for (Knot& knot : shifted.knots_) {
        knot.clock += cycles;
    }
    return shifted;
}

std::int64_t ClockCurve::ns_at(std::int64_t clock) const {
    const auto next = std::partition_point(knots_.begin() + 1, knots_.end(),
                                           [&](const Knot& knot) { return knot.clock <= clock; });
    const Knot& knot = *(next - 1);
    const double since_ns = knot.offset_ns + knot.ns_per_cycle * static_cast<double>(clock - knot.clock);
    return knot.ns + static_cast<std::int64_t>(std::floor(since_ns + 0.5));
}

std::int64_t ClockCurve::clock_at(std::int64_t ns) const {
    const auto ns_since = [ns](const Knot& knot) {
        return static_cast<double>(ns - knot.ns) - knot.offset_ns;
    };
    const auto next = std::partition_point(knots_.begin() + 1, knots_.end(),
                                           [&](const Knot& knot) { return ns_since(knot) >= 0; });
    const Knot& knot = *(next - 1);
    return knot.clock + std::llround(ns_since(knot) / knot.ns_per_cycle);
}

} // namespace smscope
