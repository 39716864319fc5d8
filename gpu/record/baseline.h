#pragma once

#include "core/trace/trace.h"

namespace smscope {

/// Whether recording has slowed a launch so much that its time misleads.
bool counts_as_distorted(Ticks recorded_ns, Ticks untraced_ns);

/// Gives each launch of `recorded` the median times of its kernel and shape in both runs, and decides
/// from those, in place of any guess, whether it was distorted.
void apply_baseline(Trace& recorded, const Trace& baseline);

} // namespace smscope
