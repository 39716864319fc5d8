// The fake driver's graphs are chains of kernels.

#include "tests/gpu/inject/fake/fake_driver.h"

#include <algorithm>
#include <list>
#include <utility>

using namespace smscope::fake;

struct CUgraphNode_st {
    KernelRun kernel;
    size_t place = 0;
    bool is_destroyed = false;
};

struct CUgraph_st {
    std::vector<CUgraphNode> nodes;
};

struct CUgraphExec_st {
    std::vector<KernelRun> kernels;
};

namespace {

CUgraphNode_st& living(CUgraphNode node) {
    if (node->is_destroyed) {
        misuse("a destroyed node was used");
    }
    return *node;
}

std::vector<KernelRun> kernels_of(CUgraph graph) {
    std::vector<KernelRun> kernels;
    for (CUgraphNode node : graph->nodes) {
        kernels.push_back(living(node).kernel);
    }
    return kernels;
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

CUresult cuGraphCreate(CUgraph* graph, unsigned) {
    *graph = new CUgraph_st;
    return CUDA_SUCCESS;
}

CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode*, size_t,
                              const CUDA_KERNEL_NODE_PARAMS* parameters) {
    *node = graph->nodes.emplace_back(new CUgraphNode_st{KernelRun(*parameters), graph->nodes.size()});
    return CUDA_SUCCESS;
}

CUresult cuGraphClone(CUgraph* copy, CUgraph graph) {
    cuGraphCreate(copy, 0);
    for (CUgraphNode node : graph->nodes) {
        (*copy)->nodes.push_back(new CUgraphNode_st(living(node)));
    }
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph) {
    cuGraphDestroy_params call{graph};
    return reported(CUPTI_DRIVER_TRACE_CBID_cuGraphDestroy, &call, [&] {
        for (CUgraphNode node : call.hGraph->nodes) {
            living(node).is_destroyed = true;
        }
        return CUDA_SUCCESS;
    });
}

CUresult cuGraphDestroyNode(CUgraphNode node) {
    cuGraphDestroyNode_params call{node};
    return reported(CUPTI_DRIVER_TRACE_CBID_cuGraphDestroyNode, &call, [&] {
        living(node).is_destroyed = true;
        return CUDA_SUCCESS;
    });
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
    *count = graph->nodes.size();
    if (nodes != nullptr) {
        std::ranges::copy(graph->nodes, nodes);
    }
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetType(CUgraphNode, CUgraphNodeType* type) {
    *type = CU_GRAPH_NODE_TYPE_KERNEL;
    return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* parameters) {
    cuGraphKernelNodeGetParams_v2_params call{node, parameters};
    return reported(CUPTI_DRIVER_TRACE_CBID_cuGraphKernelNodeGetParams_v2, &call, [&] {
        *parameters = living(node).kernel.parameters();
        return CUDA_SUCCESS;
    });
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* parameters) {
    // Whoever still points at the old arguments finds rubbish there.
    static std::list<KernelRun> replaced;
    replaced.push_back(std::exchange(living(node).kernel, KernelRun(*parameters)));
    for (std::vector<char>& argument : replaced.back().arguments) {
        std::ranges::fill(argument, '?');
    }
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long flags) {
    cuGraphInstantiateWithFlags_params call{executable, graph, flags};
    return reported(CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags, &call, [&] {
        *executable = new CUgraphExec_st{kernels_of(graph)};
        return CUDA_SUCCESS;
    });
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS* parameters) {
    cuGraphExecKernelNodeSetParams_v2_params call{executable, node, parameters};
    return reported(CUPTI_DRIVER_TRACE_CBID_cuGraphExecKernelNodeSetParams_v2, &call, [&] {
        executable->kernels.at(living(node).place) = KernelRun(*parameters);
        return CUDA_SUCCESS;
    });
}

CUresult cuGraphExecUpdate(CUgraphExec executable, CUgraph graph, CUgraphExecUpdateResultInfo* outcome) {
    cuGraphExecUpdate_v2_params call{executable, graph, outcome};
    return reported(CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate_v2, &call, [&] {
        executable->kernels = kernels_of(graph);
        return CUDA_SUCCESS;
    });
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
    cuGraphLaunch_params call{executable, stream};
    return reported(CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, &call, [&] {
        std::ranges::for_each(executable->kernels, &KernelRun::run);
        return CUDA_SUCCESS;
    });
}

} // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
