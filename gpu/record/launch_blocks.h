#pragma once

#include "core/base/progress.h"
#include "core/trace/trace.h"
#include "gpu/record/process_log.h"

#include <span>

namespace smscope {

/// Fills in the blocks, times, detail and source of `launches`, which are parallel to the log's and have
/// their shapes. Times are the GPU's. A launch whose records never arrived is left as it is. Also sets
/// the devices' clock rates.
void load_launch_blocks(const ProcessLog& log, std::span<LaunchTrace> launches, std::vector<Device>& devices,
                        const Progress& progress);

} // namespace smscope
