#pragma once

#include "core/trace/trace.h"

namespace smscope {

/// For a launch that ran with the exit hook: flags it if that probably held it up.
void flag_if_distorted(LaunchTrace& launch);

/// Gives each launch of `recorded` the median times of its kernel and shape in both runs, and decides
/// from those, in place of any guess, whether it was distorted.
void apply_baseline(Trace& recorded, const Trace& baseline);

} // namespace smscope
