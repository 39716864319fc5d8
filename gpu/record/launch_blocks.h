#pragma once

#include "gpu/record/process_log.h"
#include "gpu/record/vendor.h"

#include <span>

namespace smscope {

/// Fills in the blocks, times, detail and source of `launches`, which are parallel to the log's and have
/// their shapes. Times are the GPU's. A launch whose records never arrived is left as it is. Also sets
/// the devices' clock rates.
///
/// Returns, for each launch, whether it is a graph's node that did not run in that replay.
std::vector<char> load_launch_blocks(const ProcessLog& log, spool::Method method,
                                     const RecordingVendor& vendor, std::span<LaunchTrace> launches,
                                     std::vector<Device>& devices, const Progress& progress);

} // namespace smscope
