#pragma once

#include "core/analysis/gpu_use.h"

namespace smscope {

/// Sets Stretch::recorders for a device of a trace that smscope recorded.
void mark_recorder_share(const Trace& trace, const RecorderCost& cost, GpuUse::OneDevice& device);

} // namespace smscope
