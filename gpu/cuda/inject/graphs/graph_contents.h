#pragma once

#include "gpu/cuda/inject/calls/launch_calls.h"
#include "gpu/cuda/inject/graphs/kernel_order.h"

#include <set>

namespace smscope::inject {

struct GraphKernel {
    CUgraphNode node = nullptr;
    std::vector<CUgraphNode> enclosing; ///< The child graph nodes that it lies in.
    /// Its pointers are good until the node changes.
    CUDA_KERNEL_NODE_PARAMS parameters{};
    LaunchShape shape;
    bool is_device_updatable = false; ///< Kernels may change its parameters.
    OrderedKernel order;
};

struct GraphContents {
    /// Those of child graphs too, but not those under a conditional node, which the driver does not list.
    std::vector<GraphKernel> kernels;
    std::set<CUgraphNode> nodes;
    bool has_conditional_node = false;
};

GraphContents read_graph(CUgraph graph);
/// All but where it lies in its graph.
GraphKernel read_kernel_node(CUgraphNode node);

/// A node's parameters name its kernel in one of two ways.
KernelAndArguments kernel_in(const CUDA_KERNEL_NODE_PARAMS& parameters);

} // namespace smscope::inject
