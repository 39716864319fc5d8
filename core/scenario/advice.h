#pragma once

#include "core/occupancy/occupancy.h"
#include "core/scenario/knob_table.h"

namespace smscope {

/// The nearest value of one knob at which more blocks fit.
struct Gain {
    std::string knob; ///< Its key in the knob table.
    int value = 0;
    int blocks_per_sm = 0;
    std::string text; ///< "At 37,888 B of shared memory or less, 6 blocks fit."
};

/// A size as it is shown everywhere. Beside one that is no whole number of KiB it is "37,888 B (37 KiB)", so
/// that the two compare.
std::string bytes_beside(int bytes, int other);

/// One entry for each knob that gains a block by itself.
std::vector<Gain> nearest_gains(const Architecture& arch, const BlockShape& shape);

/// The limit that the block breaks and the nearest value that works; empty when it fits.
std::string why_it_does_not_fit(const Architecture& arch, const BlockShape& shape);

/// The knob to turn first when this is how many blocks fit.
const KnobSpec& knob_that_limits(const Occupancy& fit);

struct CurvePoint {
    int value = 0;
    int blocks_per_sm = 0;
    double occupancy = 0;
};

/// Predicted occupancy against a knob over its whole range: the first point, each point
/// where the answer changes, and the last. Empty for a knob that occupancy does not depend on.
std::vector<CurvePoint> occupancy_curve(const Architecture& arch, const BlockShape& shape,
                                        std::string_view knob);

} // namespace smscope
