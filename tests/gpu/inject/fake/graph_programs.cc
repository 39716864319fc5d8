// The programs for the fake driver that are about graphs.

#include "tests/gpu/inject/fake/program.h"

#include <cudaProfiler.h>

#include <thread>

namespace smscope::fake {
namespace {

constexpr std::uintptr_t capturing = 7;

CUgraphExec captured(const std::function<void()>& launches) {
    auto* const stream = reinterpret_cast<CUstream>(capturing);
    CUgraph graph = nullptr;
    CUgraphExec executable = nullptr;
    cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    launches();
    cuStreamEndCapture(stream, &graph);
    cuGraphInstantiate(&executable, graph, 0);
    return executable;
}

void graph_in_range() {
    const Chain chain(kernel_of(loaded(1)), {1, 2});
    CUgraphExec graph = chain.instantiated();
    cuGraphDestroy(chain.graph);
    cuGraphLaunch(graph, nullptr);
    cuProfilerStart();
    cuGraphLaunch(graph, nullptr);
    cuGraphLaunch(graph, nullptr);
    cuProfilerStop();
    cuGraphLaunch(graph, nullptr);
}

void graph_updates() {
    const std::array kernels{kernel_of(loaded(1)), kernel_of(loaded(2))};
    const Chain chain(kernels[0], {1, 2});
    CUgraphExec graph = chain.instantiated();
    cuGraphLaunch(graph, nullptr);
    cuGraphExecKernelNodeSetParams(graph, chain.nodes[0], Call(kernels[1], 300).node());
    cuGraphLaunch(graph, nullptr);
    CUgraphExecUpdateResultInfo outcome{};
    cuGraphExecUpdate(graph, Chain(kernels[1], {4, 5}).graph, &outcome);
    cuGraphLaunch(graph, nullptr);
    cuGraphExecKernelNodeSetParams(graph, chain.nodes[1], Call(kernels[0], 6).node());
    cuGraphLaunch(graph, nullptr);
}

void kept_parameters() {
    const Chain chain(kernel_of(loaded(1)), {1, 2});
    CUDA_KERNEL_NODE_PARAMS kept{};
    cuGraphKernelNodeGetParams(chain.nodes[0], &kept);
    CUgraphExec graph = chain.instantiated();
    cuGraphExecKernelNodeSetParams(graph, chain.nodes[0], &kept);
    cuGraphLaunch(graph, nullptr);

    CUDA_KERNEL_NODE_PARAMS later{};
    cuGraphKernelNodeGetParams(chain.nodes[1], &later);
    std::puts(later.func == kept.func ? "The template has the program's kernel." : "It has another.");
}

void destroyed_node() {
    const Chain chain(kernel_of(loaded(1)), {1});
    CUgraphExec graph = chain.instantiated();
    cuGraphDestroyNode(chain.nodes[0]);
    cuGraphLaunch(graph, nullptr);
    cuGraphLaunch(graph, nullptr);
}

void frozen_updates() {
    CUfunction kernel = kernel_of(loaded(1));
    const Chain chain(kernel, {1, 2});
    CUgraphExec graph = chain.instantiated();
    cuGraphDestroyNode(chain.nodes[1]);
    for (unsigned blocks = 3; blocks <= 5; ++blocks) {
        cuGraphExecKernelNodeSetParams(graph, chain.nodes[0], Call(kernel, blocks).node());
        cuGraphLaunch(graph, nullptr);
    }
    cuGraphNodeSetEnabled(graph, chain.nodes[0], 0);
    cuGraphLaunch(graph, nullptr);
}

/// After an update from a whole graph, a node without a twin is replaced, and another disabled.
void replaced_untouched_nodes() {
    CUmodule module = loaded(1);
    const Chain chain(kernel_of(module), {1, 2});
    CUgraphExec graph = chain.instantiated();
    CUgraphExecUpdateResultInfo outcome{};
    cuGraphExecUpdate(graph, Chain(constant_reader(module), {3, 4}).graph, &outcome);
    cuGraphExecKernelNodeSetParams(graph, chain.nodes[0], Call(kernel_of(module), 5).node());
    cuGraphNodeSetEnabled(graph, chain.nodes[1], 0);
    cuGraphLaunch(graph, nullptr);
}

void newer_update() {
    CUfunction kernel = kernel_of(loaded(1));
    const Chain chain(kernel, {1});
    CUgraphExec graph = chain.instantiated();
    cuGraphLaunch(graph, nullptr);
    update_by_newer_function(graph, chain.nodes[0], *Call(kernel, 2).node());
    cuGraphLaunch(graph, nullptr);
}

void newer_capture() {
    CUfunction kernel = kernel_of(loaded(1));
    capture_by_newer_functions(reinterpret_cast<CUstream>(capturing));
    launch(kernel, 1);
}

void beside_capture() {
    CUfunction kernel = kernel_of(loaded(1));
    const auto launches = [&] {
        launch(kernel, 1, capturing);
        launch(kernel, 2);
        launch(kernel, 3, capturing);
    };
    cuGraphLaunch(captured(launches), nullptr);
    cuGraphLaunch(captured(launches), nullptr);
}

/// The kernels of 2, 4 and 7 blocks have no twins. The first lies between two kernels, the second behind a
/// host function, and the third behind a programmatic edge.
void untouched_nodes() {
    CUmodule module = loaded(1);
    CUfunction twinned = kernel_of(module);
    CUfunction untouched = constant_reader(module);
    Chain chain(twinned, {1});
    chain.add(untouched, 2);
    chain.add(twinned, 3);
    chain.add(nullptr);
    chain.add(untouched, 4);
    chain.add(twinned, 5);
    cuGraphLaunch(chain.instantiated(), nullptr);
    cuGraphLaunch(captured([&] {
                      launch(twinned, 6, capturing);
                      launch_dependent(untouched, 7, capturing);
                  }),
                  nullptr);
}

/// A node whose parameters were read gets no twin as its graph is instantiated.
void warmed_graph() {
    const Chain chain(kernel_of(loaded(1)), {1});
    CUDA_KERNEL_NODE_PARAMS read{};
    cuGraphKernelNodeGetParams(chain.nodes[0], &read);
    CUgraphExec graph = chain.instantiated();
    cuGraphLaunch(graph, nullptr);
    conditions().has_endless_kernel = true;
    cuGraphLaunch(graph, nullptr);
    conditions().has_endless_kernel = false;
}

/// Another thread launches a new kernel while a graph that is not recorded is on its way to the GPU.
void unrecorded_graph() {
    const std::array kernels{kernel_of(loaded(1)), kernel_of(loaded(2))};
    launch(kernels[0], 1);
    conditions().inside_graph_launch = [&] { std::thread([&] { launch(kernels[1], 2); }).join(); };
    cuGraphLaunch(Chain(kernels[0], {3}).instantiated(CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH), nullptr);
}

} // namespace

Programs graph_programs() {
    return {{"graph-in-range", graph_in_range},   {"graph-updates", graph_updates},
            {"kept-parameters", kept_parameters}, {"destroyed-node", destroyed_node},
            {"frozen-updates", frozen_updates},   {"replaced-untouched-nodes", replaced_untouched_nodes},
            {"newer-update", newer_update},       {"newer-capture", newer_capture},
            {"beside-capture", beside_capture},   {"untouched-nodes", untouched_nodes},
            {"warmed-graph", warmed_graph},       {"unrecorded-graph", unrecorded_graph}};
}

} // namespace smscope::fake
