#pragma once

#include "core/trace/trace.h"
#include "gpu/record/process_log.h"

#include <span>

namespace smscope {

/// When each launch whose blocks have only starts ended, in the GPU's time; empty for the others, and
/// where nothing tells. `launches` are parallel to the log's, and run from their first start to their last.
std::vector<std::optional<Ticks>> infer_launch_ends(const ProcessLog& log,
                                                    std::span<const LaunchTrace> launches);

} // namespace smscope
