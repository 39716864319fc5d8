#pragma once

#include "core/analysis/scope.h"

namespace smscope {

/// A trace, or what a scope leaves of it.
struct TracePart {
    // NOLINTNEXTLINE(google-explicit-constructor): a trace stands for all of itself
    TracePart(const Trace& whole, Scope part = {}) : trace(whole), scope(std::move(part)) {}

    const Trace& trace;
    Scope scope;
};

/// A kernel's launches in one trace.
struct KernelRuns {
    const LaunchTrace* longest = nullptr; ///< Stands for them all where they differ; null if there are none.
    std::int64_t count = 0;
    double time = 0;
    bool distorted = false;

    [[nodiscard]] double mean() const { return count > 0 ? time / static_cast<double>(count) : 0; }
};

struct KernelPair {
    KernelRuns a;
    KernelRuns b;
};

/// Matches two traces' kernels by name and then, outside programs, by order. The largest change of time
/// first, leaving out what only a different number of launches makes.
std::vector<KernelPair> pair_kernels(const TracePart& a, const TracePart& b);

} // namespace smscope
