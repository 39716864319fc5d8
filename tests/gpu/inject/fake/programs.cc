// CUDA programs for the fake driver: smscope-fake-cuda-program NAME CUBIN_1 CUBIN_2

#include "tests/gpu/inject/fake/fake_driver.h"

#include <cudaProfiler.h>
#if __has_include(<nvtx3/nvToolsExtPayload.h>)
#include <nvtx3/nvToolsExtPayload.h>
#endif

#include <array>
#include <fstream>
#include <sstream>

namespace smscope::fake {
namespace {

std::array<std::string, 2> cubins;

CUmodule loaded(int mark) {
    CUmodule module = nullptr;
    cuModuleLoadData(&module, cubins.at(mark - 1).data());
    return module;
}

CUfunction kernel_of(CUmodule module, const char* name = "same_name") {
    CUfunction function = nullptr;
    cuModuleGetFunction(&function, module, name);
    return function;
}

/// Two warps, of which the second is not full.
constexpr unsigned block_threads = 40;

/// Its argument follows from its grid.
class Call {
public:
    Call(CUfunction function, unsigned blocks)
        : argument_(7 * blocks), node_{function, blocks, 1, 1, block_threads, 1, 1, 0, pointers_.data()} {}

    [[nodiscard]] const CUDA_KERNEL_NODE_PARAMS* node() const { return &node_; }

private:
    unsigned* out_ = nullptr;
    unsigned argument_;
    std::array<void*, 2> pointers_{static_cast<void*>(&out_), &argument_};
    CUDA_KERNEL_NODE_PARAMS node_;
};

void launch(CUfunction function, unsigned blocks, std::uintptr_t stream = 0) {
    const Call call(function, blocks);
    if (cuLaunchKernel(function, blocks, 1, 1, block_threads, 1, 1, 0, reinterpret_cast<CUstream>(stream),
                       call.node()->kernelParams, nullptr) != CUDA_SUCCESS) {
        std::puts("A launch failed.");
    }
}

struct Chain {
    Chain(CUfunction function, std::initializer_list<unsigned> grids) {
        cuGraphCreate(&graph, 0);
        for (const unsigned blocks : grids) {
            cuGraphAddKernelNode(&nodes.emplace_back(), graph, nullptr, 0, Call(function, blocks).node());
        }
    }

    [[nodiscard]] CUgraphExec instantiated() const {
        CUgraphExec executable = nullptr;
        cuGraphInstantiate(&executable, graph, 0);
        return executable;
    }

    CUgraph graph = nullptr;
    std::vector<CUgraphNode> nodes;
};

void same_names() {
    const std::array kernels{kernel_of(loaded(1)), kernel_of(loaded(2))};
    for (unsigned blocks = 1; blocks <= 4; ++blocks) {
        launch(kernels[blocks % 2], blocks);
    }
}

void unidentified_modules() {
    conditions().hides_load_calls = true;
    same_names();
}

void reloaded() {
    for (const int mark : {1, 2, 1}) {
        CUmodule module = loaded(mark);
        launch(kernel_of(module), mark);
        cuModuleUnload(module);
    }
}

void constants() {
    CUmodule module = loaded(1);
    CUfunction scaled = kernel_of(module, "scaled");
    CUdeviceptr address = 0;
    cuModuleGetGlobal(&address, nullptr, module, "factor");
    for (unsigned factor = 1; factor <= 3; ++factor) {
        cuMemcpyHtoDAsync(address, &factor, sizeof factor, nullptr);
        launch(scaled, factor, factor % 2 * 100);
    }
    cuGraphLaunch(Chain(scaled, {4}).instantiated(), nullptr);
}

void attributes() {
    CUfunction kernel = kernel_of(loaded(1));
    for (const int bytes : {100'000, 50'000}) {
        cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes);
        launch(kernel, 1);
    }
}

void busy() {
    const std::array kernels{kernel_of(loaded(1)), kernel_of(loaded(2))};
    launch(kernels[0], 1);
    conditions().has_endless_kernel = true;
    launch(kernels[1], 2, 100);
    launch(kernels[0], 3, 100);
    conditions().has_endless_kernel = false;
    launch(kernels[1], 4);
}

void refused() {
    CUfunction kernel = kernel_of(loaded(1));
    launch(kernel, 0);
    conditions().refuses_twins = true;
    launch(kernel, 1);
}

void flood() {
    CUfunction kernel = kernel_of(loaded(1));
    for (int round = 0; round < 50; ++round) {
        launch(kernel, 5'000);
    }
    launch(kernel, 100'000);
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

void inside() {
    CUmodule module = loaded(1);
    for (const char* name : {"same_name", "looping", "waiting", "phased"}) {
        launch(kernel_of(module, name), 2);
    }
}

void inside_graphs() {
    CUmodule module = loaded(1);
    for (const char* name : {"looping", "phased"}) {
        CUgraphExec graph = Chain(kernel_of(module, name), {1, 2}).instantiated();
        cuGraphLaunch(graph, nullptr);
        cuGraphLaunch(graph, nullptr);
    }
}

void growing_loops() {
    CUfunction looping = kernel_of(loaded(1), "looping");
    for (const unsigned blocks : {16, 64, 3'000, 10'000, 16}) {
        launch(looping, blocks);
    }
}

void payload_ranges() {
#if __has_include(<nvtx3/nvToolsExtPayload.h>)
    struct Step {
        std::uint8_t kind;
        const char* name;
    };
    const std::array<nvtxPayloadSchemaEntry_t, 2> fields{
        {{.type = NVTX_PAYLOAD_ENTRY_TYPE_UINT8},
         {.flags = NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE | NVTX_PAYLOAD_ENTRY_FLAG_POINTER,
          .type = NVTX_PAYLOAD_ENTRY_TYPE_CSTRING}}};
    nvtxPayloadSchemaAttr_t schema{
        .fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_TYPE |
                     NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES,
        .name = "AllReduce",
        .type = NVTX_PAYLOAD_SCHEMA_TYPE_STATIC,
        .entries = fields.data(),
        .numEntries = fields.size()};
    nvtxDomainHandle_t domain = nvtxDomainCreateA("lib");
    const Step step{1, "step 1"};
    const nvtxPayloadData_t with_message{nvtxPayloadSchemaRegister(domain, &schema), sizeof step, &step};
    schema.numEntries = 1;
    const nvtxPayloadData_t without{nvtxPayloadSchemaRegister(domain, &schema), sizeof step, &step};
    nvtxRangePushPayload(domain, &with_message, 1);
    const nvtxRangeId_t inner = nvtxRangeStartPayload(domain, &without, 1);
    launch(kernel_of(loaded(1)), 1);
    nvtxRangeEndPayload(domain, inner, nullptr, 0);
    nvtxRangePopPayload(domain, nullptr, 0);
    launch(kernel_of(loaded(1)), 2);
#endif
}

} // namespace
} // namespace smscope::fake

int main(int, char** argv) try {
    using namespace smscope::fake;
    for (size_t at = 0; at < cubins.size(); ++at) {
        cubins[at] = (std::ostringstream() << std::ifstream(argv[2 + at], std::ios::binary).rdbuf()).str();
    }
    const std::map<std::string, void (*)()> programs{{"same-names", same_names},
                                                     {"unidentified-modules", unidentified_modules},
                                                     {"reloaded", reloaded},
                                                     {"constants", constants},
                                                     {"attributes", attributes},
                                                     {"busy", busy},
                                                     {"refused", refused},
                                                     {"flood", flood},
                                                     {"graph-in-range", graph_in_range},
                                                     {"graph-updates", graph_updates},
                                                     {"kept-parameters", kept_parameters},
                                                     {"destroyed-node", destroyed_node},
                                                     {"inside", inside},
                                                     {"inside-graphs", inside_graphs},
                                                     {"growing-loops", growing_loops},
                                                     {"payload-ranges", payload_ranges}};
    cuInit(0);
    programs.at(argv[1])();
} catch (const std::exception&) {
    return 2;
}
