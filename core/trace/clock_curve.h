#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace smscope {

/// An SM's cycle counter and the GPU's shared timer, read together.
struct ClockPair {
    std::int64_t clock = 0;
    std::int64_t ns = 0;
};
using ClockPairs = std::span<const ClockPair>;

/// Shared time as a function of one SM's cycles: continuous, rising, and straight between its knots. Beyond
/// the first and the last knot it runs straight on.
class ClockCurve {
public:
    /// At `clock` the time is ns + offset_ns. The two stay apart because %globaltimer, which counts from
    /// 1970, exceeds a double's precision.
    struct Knot {
        std::int64_t clock = 0;
        std::int64_t ns = 0;
        double offset_ns = 0;
        double ns_per_cycle = 0; ///< From here on.
    };

    /// Draws the curve on to `knot`, unless that lies no later than the last one on either clock.
    void extend(const Knot& knot);
    /// The same curve, for a counter that is `cycles` ahead.
    [[nodiscard]] ClockCurve shifted_by(std::int64_t cycles) const;

    /// These need a knot, and are logarithmic in the number of knots.
    [[nodiscard]] std::int64_t ns_at(std::int64_t clock) const;
    [[nodiscard]] std::int64_t clock_at(std::int64_t ns) const;

private:
    std::vector<Knot> knots_;
};

} // namespace smscope
