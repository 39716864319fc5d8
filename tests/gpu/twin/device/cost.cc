// Prints what the stubs cost on the GPU at hand: on the shortest blocks, and on a graph of the shortest
// launches.

#include "tests/gpu/twin/device/harness.h"

#include <algorithm>
#include <chrono>
#include <cstdio>

namespace {

using namespace smscope::twin;
using namespace smscope::twin::test;

/// The median time of one launch, when `count` of them are replayed as a graph.
double launch_us(CUstream stream, int count, const std::function<void()>& start) {
    CUgraph graph = nullptr;
    CUgraphExec replay = nullptr;
    CALL_DRIVER(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_RELAXED);
    for (int i = 0; i < count; ++i) {
        start();
    }
    CALL_DRIVER(cuStreamEndCapture, stream, &graph);
    CALL_DRIVER(cuGraphInstantiateWithFlags, &replay, graph, 0);

    std::array<double, 21> times_us{};
    for (double& time_us : times_us) {
        const auto begin = std::chrono::steady_clock::now();
        CALL_DRIVER(cuGraphLaunch, replay, stream);
        CALL_DRIVER(cuStreamSynchronize, stream);
        time_us = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - begin).count();
    }
    CALL_DRIVER(cuGraphExecDestroy, replay);
    CALL_DRIVER(cuGraphDestroy, graph);
    std::ranges::sort(times_us);
    return times_us[times_us.size() / 2] / count;
}

void print_costs(const TestCubin& cubin, const std::string& kernel, const Launch& launch, int count) {
    const LoadedModule module(cubin.bytes());
    const double plain_us = launch_us(launch.stream, count, [&] { module.start(kernel, launch); });
    std::printf("%-13s %6u blocks: %7.2f us", kernel.c_str(), launch.grid[0], plain_us);
    for (const Depth depth : {Depth::blocks, Depth::warps}) {
        for (const Ranks ranks : {Ranks{.grid = 1, .block = 1}, Ranks{}}) {
            LoadedTwin twin(cubin.twin(kernel, {.depth = depth, .ranks = ranks}), kernel, launch);
            const double twin_us = launch_us(launch.stream, count, [&] { twin.start(launch); });
            std::printf("   %s %dD %.3fx", depth == Depth::blocks ? "blocks" : "warps", ranks.grid,
                        twin_us / plain_us);
        }
    }
    std::printf("\n");
}

} // namespace

int main() try {
    if (gpu_architecture().empty()) {
        throw std::runtime_error("There is no GPU that runs the test kernels.");
    }
    const TestCubin cubin("varied", gpu_architecture());
    const DeviceWords in(1 << 25);
    const DeviceWords out(1 << 25);
    Launch launch{.out = out.address(), .in = in.address()};
    CALL_DRIVER(cuStreamCreate, &launch.stream, CU_STREAM_DEFAULT);
    for (const std::string kernel : {"add1", "add4", "add1_crowded", "add4_crowded"}) {
        launch.block[0] = kernel.starts_with("add1") ? 256 : 128;
        launch.grid[0] = 65536;
        print_costs(cubin, kernel, launch, 40);
        launch.grid[0] = 132;
        print_costs(cubin, kernel, launch, 1000);
    }
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
