// Programs that build, change and launch graphs.

#include "common.cuh"

#include <cuda_profiler_api.h>

#include <thread>

/// The result depends on the order of launches, and on each one's grid and argument.
__global__ void fold(Word* value, unsigned argument) {
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        *value = *value * 31 + argument + 1'000 * gridDim.x;
    }
}

__global__ void fold_otherwise(Word* value, unsigned argument) {
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        *value = *value * 37 + argument + 1'000 * gridDim.x;
    }
}

/// A kernel of 200 µs beside a chain of 600 short ones.
void forked() {
    const cudaStream_t main_stream = new_stream();
    const cudaStream_t side = new_stream();
    cudaEvent_t fork;
    MUST(cudaEventCreate(&fork));
    const cudaGraphExec_t graph = captured(main_stream, [&] {
        cudaEventRecord(fork, main_stream);
        cudaStreamWaitEvent(side, fork);
        spin<<<50, 64, 1000, side>>>(200'000, 0, nullptr);
        for (int node = 1; node <= 600; ++node) {
            spin<<<node, 32, 0, main_stream>>>(5'000, 0, nullptr);
        }
        cudaEventRecord(fork, side);
        cudaStreamWaitEvent(main_stream, fork);
    });
    for (int replay = 0; replay < 10; ++replay) {
        MUST(cudaGraphLaunch(graph, main_stream));
    }
}

/// Builds graphs of `fold` by hand. Every node has a grid of its own, by which the trace is checked.
class Builder {
public:
    Word* value = zeroed<Word>(1);
    cudaStream_t stream = new_stream();

    cudaKernelNodeParams node(unsigned blocks, void (*kernel)(Word*, unsigned) = fold) {
        argument_ = 7 * blocks;
        return {.func = reinterpret_cast<void*>(kernel),
                .gridDim = blocks,
                .blockDim = 32,
                .kernelParams = arguments_};
    }

    cudaGraph_t chain(std::initializer_list<unsigned> grids, std::vector<cudaGraphNode_t>* nodes = nullptr) {
        cudaGraph_t graph;
        MUST(cudaGraphCreate(&graph, 0));
        cudaGraphNode_t last = nullptr;
        for (const unsigned blocks : grids) {
            const cudaKernelNodeParams parameters = node(blocks);
            const cudaGraphNode_t before = last;
            MUST(cudaGraphAddKernelNode(&last, graph, &before, before != nullptr ? 1 : 0, &parameters));
            if (nodes != nullptr) {
                nodes->push_back(last);
            }
        }
        return graph;
    }

    void launch(cudaGraphExec_t graph) {
        MUST(cudaGraphLaunch(graph, stream));
        std::printf("%llu\n", fetched(value, 1)[0]);
    }

private:
    unsigned argument_ = 0;
    void* arguments_[2] = {&value, &argument_};
};

cudaGraphExec_t instantiated(cudaGraph_t graph) {
    cudaGraphExec_t executable;
    MUST(cudaGraphInstantiate(&executable, graph));
    return executable;
}

void by_hand() {
    Builder build;
    std::vector<cudaGraphNode_t> nodes;
    const cudaGraph_t graph = build.chain({1, 2, 3}, &nodes);
    // These point into the node, and must stay good.
    cudaKernelNodeParams kept;
    MUST(cudaGraphKernelNodeGetParams(nodes[2], &kept));
    const cudaGraphExec_t executable = instantiated(graph);
    const auto set = [&](cudaGraphNode_t node, const cudaKernelNodeParams& parameters) {
        MUST(cudaGraphExecKernelNodeSetParams(executable, node, &parameters));
    };
    set(nodes[2], kept);
    build.launch(executable);
    set(nodes[1], build.node(4'000, fold_otherwise));
    build.launch(executable);
    MUST(cudaGraphNodeSetEnabled(executable, nodes[0], 0));
    build.launch(executable);
    MUST(cudaGraphNodeSetEnabled(executable, nodes[0], 1));

    cudaGraphExecUpdateResultInfo outcome;
    MUST(cudaGraphExecUpdate(executable, build.chain({5, 6, 7}), &outcome));
    build.launch(executable);
    std::printf("%s\n", cudaGetErrorName(cudaGraphExecUpdate(executable, build.chain({8, 9}), &outcome)));
    cudaGetLastError();
    set(nodes[2], build.node(10));
    build.launch(executable);

    // The template still names the program's own kernel.
    cudaKernelNodeParams seen;
    MUST(cudaGraphKernelNodeGetParams(nodes[0], &seen));
    std::printf("%d\n", seen.func == reinterpret_cast<void*>(fold));
    MUST(cudaGraphDestroy(graph));
    MUST(cudaGraphExecDestroy(executable));
}

/// Updates go on after the template has lost a node.
void frozen() {
    Builder build;
    std::vector<cudaGraphNode_t> nodes;
    const cudaGraphExec_t executable = instantiated(build.chain({1, 2, 3}, &nodes));
    MUST(cudaGraphDestroyNode(nodes[2]));
    for (const unsigned blocks : {4, 5, 6}) {
        const cudaKernelNodeParams parameters = build.node(blocks);
        MUST(cudaGraphExecKernelNodeSetParams(executable, nodes[0], &parameters));
        build.launch(executable);
    }
}

void nested() {
    Builder build;
    std::vector<cudaGraphNode_t> nodes;
    const cudaGraph_t graph = build.chain({1}, &nodes);
    cudaGraphNode_t child;
    MUST(cudaGraphAddChildGraphNode(&child, graph, nodes.data(), 1, build.chain({2, 3})));
    const cudaGraphExec_t executable = instantiated(graph);
    build.launch(executable);
    MUST(cudaGraphExecChildGraphNodeSetParams(executable, child, build.chain({4, 5})));
    build.launch(executable);
    MUST(cudaGraphDestroyNode(nodes[0]));
    build.launch(executable);
}

/// Two executables of one template, and one executable in two streams.
void shared() {
    Builder build;
    const cudaGraph_t graph = build.chain({100, 200});
    const cudaGraphExec_t first = instantiated(graph);
    const cudaGraphExec_t second = instantiated(graph);
    MUST(cudaGraphDestroy(graph));
    const cudaStream_t streams[] = {new_stream(), new_stream()};
    for (int replay = 0; replay < 40; ++replay) {
        MUST(cudaGraphLaunch(first, streams[replay % 2]));
    }
    MUST(cudaDeviceSynchronize());
    MUST(cudaGraphExecDestroy(first));
    build.launch(second);
}

/// Twins go in when the profiler range starts, and come out when it stops.
void in_range() {
    Builder build;
    const cudaGraph_t graph = build.chain({1, 2});
    const cudaGraphExec_t executable = instantiated(graph);
    MUST(cudaGraphDestroy(graph));
    for (int replay = 0; replay < 9; ++replay) {
        if (replay % 4 == 2) {
            cudaProfilerStart();
        }
        build.launch(executable);
        if (replay % 4 == 3) {
            cudaProfilerStop();
        }
    }
}

/// The recorder's own calls, in this thread and its own, must not spoil a long capture.
void beside_capture() {
    const cudaStream_t capturing = new_stream();
    const cudaStream_t running = new_stream();
    tick<<<1, 32, 0, running>>>();
    const cudaGraphExec_t graph = captured(capturing, [&] {
        for (int launch = 0; launch < 20; ++launch) {
            tick<<<2, 32, 0, capturing>>>();
            tick<<<1, 32, 0, running>>>();
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
    });
    MUST(cudaGraphLaunch(graph, capturing));
}

/// A graph that allocates cannot be cloned, and can have only one executable at a time.
void allocating() {
    const cudaStream_t stream = new_stream();
    for (int round = 0; round < 2; ++round) {
        const cudaGraphExec_t graph = captured(stream, [&] {
            Truth* truth;
            MUST(cudaMallocAsync(&truth, 10 * sizeof(Truth), stream));
            spin<<<10, 32, 0, stream>>>(1'000, 0, truth);
            MUST(cudaFreeAsync(truth, stream));
        });
        MUST(cudaGraphLaunch(graph, stream));
        MUST(cudaGraphLaunch(graph, stream));
        MUST(cudaStreamSynchronize(stream));
        MUST(cudaGraphExecDestroy(graph));
    }
}

int main(int, char** argv) {
    return run_program({{"forked", forked},
                        {"by-hand", by_hand},
                        {"frozen", frozen},
                        {"nested", nested},
                        {"shared", shared},
                        {"in-range", in_range},
                        {"beside-capture", beside_capture},
                        {"allocating", allocating}},
                       argv[1]);
}
