#pragma once

#include "core/run/runner.h"
#include "gpu/measure/rig.h"

namespace smscope {

/// Times one launch by itself without the probe and, for callers that want its blocks, also with it, in turns
/// so that drift hits both alike. Only the vendor's profiling can time an unprobed kernel: without that,
/// nothing is set.
void time_alone(Rig& rig, LaunchIndex launch, const RunOptions& options, Measurements& measurements,
                const Progress& progress);

} // namespace smscope
