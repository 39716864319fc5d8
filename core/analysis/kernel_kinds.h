#pragma once

#include "core/trace/trace.h"

namespace smscope {

/// Whether its name or its operator says that it moves data between GPUs. Such a kernel is small on purpose.
bool communicates(const LaunchTrace& launch);

/// A kernel that takes less than this is about as long as launching it.
inline constexpr Ticks tiny_kernel_ns = 10'000;

/// Whether its blocks do real work, and so share the memory's bandwidth. Those of `spin` only keep time.
bool does_real_work(const Trace& trace, LaunchIndex launch);

} // namespace smscope
