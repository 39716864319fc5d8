#pragma once

#include "core/protocol/messages.h"

namespace smscope {

/// What CUPTI reports of one kernel that this process launched.
struct KernelActivity {
    std::int64_t duration_ns = 0;
    int smem_config = 0;
    int regs = 0; ///< Rounded up to the unit of allocation.
};

/// Starts CUPTI on first use. Without it there are no records, and the component says why.
const AgentComponent& start_cupti();

/// The kernels that ended since the last call, in the order they were launched.
std::vector<KernelActivity> take_kernel_activity();

} // namespace smscope
