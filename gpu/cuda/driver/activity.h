#pragma once

#include "core/protocol/messages.h"
#include "gpu/measure/rig.h"

namespace smscope {

/// Starts CUPTI on first use. Without it there are no records, and the component says why.
const AgentComponent& start_cupti();

/// The kernels that ended since the last call, in the order they were launched.
std::vector<KernelActivity> take_kernel_activity();

} // namespace smscope
