#pragma once

#include <optional>
#include <span>
#include <vector>

namespace smscope::inject {

/// A node of a graph that has no cycles.
struct GraphVertex {
    bool is_kernel = false;
    std::vector<size_t> predecessors;
};

struct OrderedKernel {
    size_t vertex = 0;
    /// The kernels of one branch depend on each other in a chain, so they never run side by side.
    int branch = 0;
    /// The last kernel that it waits for and the first that waits for it, by their places in the result.
    std::optional<size_t> previous;
    std::optional<size_t> next;
};

/// The graph's kernels, each after all that it waits for, and otherwise in the vertices' order. A branch
/// that has been joined is used again by the next fork.
std::vector<OrderedKernel> order_kernels(std::span<const GraphVertex> vertices);

} // namespace smscope::inject
