#pragma once

#include <optional>
#include <span>
#include <vector>

namespace smscope::inject {

/// A node of a graph that has no cycles.
struct GraphVertex {
    bool is_kernel = false;
    std::vector<size_t> predecessors;
    bool takes_no_time = false;
    bool may_start_early = false; ///< Before a predecessor has ended, as a programmatic edge allows.
};

/// What ends just as a kernel starts, or starts just as it ends, and so can time it. There may be nothing.
struct Neighbour {
    std::optional<size_t> kernel; ///< By its place in the result.
    bool is_graph_edge = false;   ///< The start or the end of the whole graph.

    bool operator==(const Neighbour&) const = default;
};

struct OrderedKernel {
    size_t vertex = 0;
    /// The kernels of one branch depend on each other in a chain, so they never run side by side.
    int branch = 0;
    Neighbour previous;
    Neighbour next;
};

/// The graph's kernels, each after all that it waits for, and otherwise in the vertices' order. A branch
/// that has been joined is used again by the next fork.
std::vector<OrderedKernel> order_kernels(std::span<const GraphVertex> vertices);

} // namespace smscope::inject
