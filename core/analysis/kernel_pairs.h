#pragma once

#include "core/trace/trace.h"

namespace smscope {

/// A kernel's launches in one trace.
struct KernelRuns {
    const LaunchTrace* longest = nullptr; ///< Stands for them all where they differ; null if there are none.
    std::int64_t count = 0;
    double time = 0;
    bool distorted = false;
};

struct KernelPair {
    KernelRuns a;
    KernelRuns b;
};

/// Matches two traces' kernels by name and then, outside programs, by order. The largest change of time
/// first.
std::vector<KernelPair> pair_kernels(const Trace& a, const Trace& b);

} // namespace smscope
