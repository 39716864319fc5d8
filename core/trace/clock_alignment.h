#pragma once

#include "core/trace/clock_curve.h"

#include <cstddef>

namespace smscope {

/// Turns each SM's clock64 into shared time, by fitting it to %globaltimer.
class ClockAlignment {
public:
    /// `pairs_by_sm` is indexed by SM id, in any order. The timer advances by `timer_step_ns` at a time.
    ClockAlignment(std::vector<std::vector<ClockPair>> pairs_by_sm, std::int64_t timer_step_ns);

    /// `sm` must have had a pair. Logarithmic in the number of changes of clock rate.
    [[nodiscard]] std::int64_t to_ns(size_t sm, std::int64_t clock) const { return curves_[sm].ns_at(clock); }

    /// The typical SM clock; 0 if the pairs span too little time to tell.
    [[nodiscard]] double clock_mhz() const { return clock_mhz_; }

private:
    std::vector<ClockCurve> curves_; ///< By SM id.
    double clock_mhz_ = 0;
};

/// The timer's step as the readings show it: the least difference between any two.
std::int64_t infer_timer_step(const std::vector<std::vector<ClockPair>>& pairs_by_sm);

} // namespace smscope
