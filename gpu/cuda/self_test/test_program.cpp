#include "gpu/cuda/self_test/test_program.h"

#include "gpu/cuda/driver/device_buffer.h"
#include "gpu/cuda/driver/gpu_info.h"
#include "gpu/cuda/driver/kernel.h"
#include "gpu/cuda/probe/instrument.h"
#include "gpu/cuda/probe/records.h"

#include <chrono>

namespace smscope::embedded {
std::string_view self_test_ptx();
}

namespace smscope {
namespace {

constexpr const char* testing = "testing the recorder";

struct TestGraph {
    CUgraphExec executable = nullptr;
    std::int64_t kernels = 0;
};

class TestProgram {
public:
    explicit TestProgram(int gpu) : device_(gpu_device(gpu)) {
        CUdevice device = 0;
        CUcontext context = nullptr;
        check_cuda(cuda().cuDeviceGet(&device, gpu), testing);
        check_cuda(cuda().cuDevicePrimaryCtxRetain(&context, device), testing);
        check_cuda(cuda().cuCtxSetCurrent(context), testing);
        check_cuda(cuda().cuStreamCreateWithPriority(&stream_, CU_STREAM_DEFAULT, 0), testing);
    }

    SelfTestReport run(bool looks_inside) && {
        check_exits_and_variables();
        check_borrowing();
        check_constants();
        if (looks_inside) {
            check_turns(looping_test_kernel);
            check_turns(looping_test_kernel + std::string("_crowded"));
        }
        run_beside_probe();
        time_launches();
        // A record for each warp takes eight times the room.
        time_blocks(looks_inside ? 2 : 8);
        return std::move(report_);
    }

private:
    static Kernel kernel_named(const std::string& entry, std::optional<ProbeStyle> probe = {}) {
        return {build_kernel_ptx(embedded::self_test_ptx(), {.entry = entry, .probe = probe}), entry};
    }

    void issue(const Kernel& kernel, const KernelCall& call) {
        kernel.launch(call, stream_);
        ++report_.launches;
    }

    void wait() const { check_cuda(SMSCOPE_SYMBOL(library_, cuStreamSynchronize)(stream_), testing); }

    /// The graph lasts as long as the process. Its template does not, as in PyTorch.
    TestGraph captured(const std::function<void()>& launch,
                       const std::function<void(CUgraph)>& inspect = {}) {
        CUgraph graph = nullptr;
        CUgraphExec executable = nullptr;
        check_cuda(SMSCOPE_SYMBOL(library_, cuStreamBeginCapture)(stream_, CU_STREAM_CAPTURE_MODE_GLOBAL),
                   testing);
        const std::int64_t launched_before = report_.launches;
        launch();
        const std::int64_t kernels = report_.launches - launched_before;
        report_.launches = launched_before;
        check_cuda(SMSCOPE_SYMBOL(library_, cuStreamEndCapture)(stream_, &graph), testing);
        if (inspect) {
            inspect(graph);
        }
        check_cuda(SMSCOPE_SYMBOL(library_, cuGraphInstantiateWithFlags)(&executable, graph, 0), testing);
        check_cuda(SMSCOPE_SYMBOL(library_, cuGraphDestroy)(graph), testing);
        return {.executable = executable, .kernels = kernels};
    }

    void read_parameters(CUgraph graph, size_t node_count) const {
        std::vector<CUgraphNode> nodes(node_count);
        check_cuda(SMSCOPE_SYMBOL(library_, cuGraphGetNodes)(graph, nodes.data(), &node_count), testing);
        for (CUgraphNode node : nodes) {
            CUDA_KERNEL_NODE_PARAMS parameters{};
            check_cuda(SMSCOPE_SYMBOL(library_, cuGraphKernelNodeGetParams)(node, &parameters), testing);
        }
    }

    void replay(const TestGraph& graph) {
        check_cuda(SMSCOPE_SYMBOL(library_, cuGraphLaunch)(graph.executable, stream_), testing);
        report_.launches += graph.kernels;
    }

    void add_checksum(CUdeviceptr address, size_t size) {
        std::string bytes(size, '\0');
        check_cuda(cuda().cuMemcpyDtoH(bytes.data(), address, size), testing);
        report_.checksums.push_back(std::hash<std::string>{}(bytes));
    }

    /// The least of several rounds, after one that warms up.
    double least_ns(int rounds, const std::function<void()>& work) const {
        std::chrono::duration<double, std::nano> least = std::chrono::hours(1);
        for (int round = 0; round <= rounds; ++round) {
            const auto start = std::chrono::steady_clock::now();
            work();
            if (round > 0) {
                least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
            }
            wait();
        }
        return least.count();
    }

    void check_exits_and_variables() {
        Kernel mix = kernel_named("smscope_test_mix");
        const DeviceBuffer out(size_t{2'000} * 256 * 16);
        out.zero();
        const auto launch = [&](Dim3 grid, Dim3 block, unsigned seed) {
            issue(mix, {.grid = grid, .block = block, .args = {bytes_of(out.address()), bytes_of(seed)}});
        };
        launch({2'000}, {256}, 1);
        launch({40, 30}, {10, 7}, 2);
        launch({10, 20, 5}, {8, 5, 3}, 3);
        const TestGraph graph = captured([&] {
            launch({500}, {96}, 4);
            launch({7, 5, 3}, {4, 4, 4}, 5);
        });
        replay(graph);
        replay(graph);
        add_checksum(out.address(), out.bytes());
        add_checksum(mix.variable("smscope_test_blocks_run"), sizeof(unsigned));
    }

    void check_borrowing() {
        constexpr std::uint32_t blocks = 500;
        constexpr std::uint32_t threads = 96;
        constexpr size_t bytes_for_a_thread = 80 * sizeof(unsigned);
        const Kernel borrowing = kernel_named("smscope_test_borrowing");
        const DeviceBuffer out(bytes_for_a_thread * blocks * threads);
        out.zero();
        for (int round = 0; round < 2; ++round) {
            issue(borrowing, {.grid = {blocks}, .block = {threads}, .args = {bytes_of(out.address())}});
        }
        add_checksum(out.address(), out.bytes());
    }

    void check_constants() {
        Kernel scale = kernel_named("smscope_test_constants");
        const DeviceBuffer out(size_t{64} * 128 * sizeof(unsigned));
        out.zero();
        for (unsigned round = 1; round <= 3; ++round) {
            const std::array factors{round, 3 * round, 5 * round, 7 * round};
            check_cuda(
                cuda().cuMemcpyHtoD(scale.variable("smscope_test_factors"), factors.data(), sizeof factors),
                testing);
            issue(scale, {.grid = {64}, .block = {128}, .args = {bytes_of(out.address())}});
        }
        add_checksum(out.address(), out.bytes());
    }

    void check_turns(const std::string& entry) {
        constexpr std::uint32_t blocks = 300;
        constexpr std::uint32_t threads = 96;
        constexpr size_t most_bytes_for_a_thread = 256;
        const Kernel looping = kernel_named(entry);
        const DeviceBuffer out(most_bytes_for_a_thread * blocks * threads);
        out.zero();
        issue(looping, {.grid = {blocks},
                        .block = {threads},
                        .args = {bytes_of(out.address()), bytes_of(most_test_turns)}});
        add_checksum(out.address(), out.bytes());
    }

    void run_beside_probe() {
        const Kernel timer = kernel_named("smscope_test_timer_step");
        const DeviceBuffer step(sizeof(std::int64_t));
        issue(timer, {.args = {bytes_of(step.address())}});
        report_.timer_step_ns = step.first<std::int64_t>();

        const Kernel uneven = kernel_named(probed_test_kernel, ProbeStyle{});
        std::vector<LaunchTrace> launches(1);
        launches[0].grid = Dim3{static_cast<std::uint32_t>(20 * device_.sm_count)};
        std::vector<ProbeRecord> records(launches[0].grid->count());
        const DeviceBuffer on_gpu(records.size() * sizeof(ProbeRecord));
        on_gpu.zero();
        const auto start = std::chrono::steady_clock::now();
        issue(uneven, {.grid = *launches[0].grid, .block = {128}, .args = {bytes_of(on_gpu.address())}});
        on_gpu.download(records.data(), on_gpu.bytes());
        const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;
        decode_records(records, {report_.timer_step_ns, device_.clock_mhz, took.count()}, false, launches);
        report_.probed_blocks.resize(records.size());
        for (const Block& block : launches[0].blocks) {
            report_.probed_blocks.at(block.index) = {block.sm, block.start, block.end};
        }
    }

    void time_launches() {
        constexpr int launches = 200;
        // An empty kernel would hide the recorder's instructions in the time that it takes to start.
        const Kernel add_one = kernel_named("smscope_test_add_one");
        const DeviceBuffer values(32 * sizeof(float));
        values.zero();
        const KernelCall call{.block = {32},
                              .args = {bytes_of(values.address()), bytes_of(values.address())}};
        const auto launch_all = [&] {
            for (int launch = 0; launch < launches; ++launch) {
                issue(add_one, call);
            }
        };
        report_.launch_ns = least_ns(20, launch_all) / launches;
        // Nodes whose parameters were read get their twins late, which is the costlier way.
        const TestGraph graph = captured(launch_all, [&](CUgraph made) { read_parameters(made, launches); });
        const auto run_graph = [&] {
            replay(graph);
            wait();
        };
        report_.node_ns = least_ns(20, run_graph) / launches;
    }

    void time_blocks(int launches) {
        constexpr std::uint32_t blocks = 65'536;
        constexpr std::uint32_t threads = 256;
        const Kernel add_one = kernel_named("smscope_test_add_one");
        const DeviceBuffer in(size_t{blocks} * threads * sizeof(float));
        const DeviceBuffer out(in.bytes());
        in.zero();
        const KernelCall call{
            .grid = {blocks}, .block = {threads}, .args = {bytes_of(in.address()), bytes_of(out.address())}};
        const auto run_all = [&] {
            for (int launch = 0; launch < launches; ++launch) {
                issue(add_one, call);
            }
            wait();
        };
        report_.block_ns = least_ns(4, run_all) / (launches * blocks);
    }

    Device device_;
    SharedLibrary library_{{"libcuda.so.1"}};
    CUstream stream_ = nullptr; ///< Waits for the default stream, where buffers are filled and read.
    SelfTestReport report_;
};

} // namespace

Json list_gpus() {
    Json gpus = Json::array();
    for (int gpu = 0; gpu < gpu_count(); ++gpu) {
        std::array<char, 256> name{};
        CUdevice device = 0;
        check_cuda(cuda().cuDeviceGet(&device, gpu), "finding the GPU");
        check_cuda(cuda().cuDeviceGetName(name.data(), name.size() - 1, device), "reading the GPU's name");
        gpus.push_back({{"name", name.data()},
                        {"compute_capability", compute_capability(gpu_device(gpu).arch)},
                        {"cuda_version", cuda().version}});
    }
    return gpus;
}

SelfTestReport run_test_kernels(int gpu, bool looks_inside) {
    return TestProgram(gpu).run(looks_inside);
}

} // namespace smscope
