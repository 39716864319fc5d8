#pragma once

#include "gpu/cuda/launch/job.h"

namespace smscope {

/// One launch of a pass.
struct Issue {
    Kernel* kernel = nullptr;
    KernelCall call;
    int stream = 0;
    int priority = 0;
    double at_ns = 0;
};

struct Issued {
    std::vector<size_t> order;  ///< Indices of the launches, as they went to the driver.
    std::vector<Ticks> time_ns; ///< When each did, counted from the first.
    double elapsed_ns = 0;      ///< Until all had ended.
};

/// Hands each launch to the driver at its time, keeping every stream's order, and waits for them all.
Issued issue_launches(Gpu& gpu, const std::vector<Issue>& launches);

} // namespace smscope
