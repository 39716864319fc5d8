#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace smscope {

/// An SM's cycle counter and the GPU's shared timer, read together.
struct ClockPair {
    std::int64_t clock = 0;
    std::int64_t ns = 0;
};

/// Turns each SM's clock64 into shared time: a continuous, rising, piecewise linear fit to %globaltimer.
class ClockAlignment {
public:
    /// `pairs_by_sm` is indexed by SM id, in any order. The timer advances by `timer_step_ns` at a time.
    ClockAlignment(std::vector<std::vector<ClockPair>> pairs_by_sm, std::int64_t timer_step_ns);

    /// `sm` must have had a pair. Logarithmic in the number of changes of clock rate.
    [[nodiscard]] std::int64_t to_ns(size_t sm, std::int64_t clock) const;

    /// The typical SM clock; 0 if the pairs span too little time to tell.
    [[nodiscard]] double clock_mhz() const { return clock_mhz_; }

    /// From `clock` on, time is ns + offset + ns_per_cycle * cycles since. The whole part is kept apart
    /// because %globaltimer exceeds a double's precision.
    struct Piece {
        std::int64_t clock = 0;
        std::int64_t ns = 0;
        double offset = 0;
        double ns_per_cycle = 0;
    };

private:
    std::vector<std::vector<Piece>> pieces_by_sm_;
    double clock_mhz_ = 0;
};

/// The timer's step as the readings show it: the least difference between any two.
std::int64_t infer_timer_step(const std::vector<std::vector<ClockPair>>& pairs_by_sm);

} // namespace smscope
