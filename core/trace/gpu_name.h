#pragma once

#include "core/trace/trace.h"

namespace smscope {

/// What a device of the trace is called by. That is its number on its machine if no two have the same, and
/// otherwise its place in the trace: each rank of a job may call its own GPU number 0.
int gpu_number(const Trace& trace, int device);

/// "GPU 1" or, where each GPU may have a process of its own, "GPU 1 (rank 1)". `launch` is one that ran on
/// it.
std::string gpu_name(const Trace& trace, const LaunchTrace& launch);

} // namespace smscope
