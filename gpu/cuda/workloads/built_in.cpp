#include "gpu/cuda/workloads/built_in.h"

#include "core/base/note_codes.h"
#include "core/base/units.h"
#include "core/occupancy/smem_config.h"
#include "core/scenario/built_ins.h"
#include "core/scenario/workload_constants.h"
#include "gpu/cuda/workloads/kernels/arguments.h"

#include <fmt/format.h>

#include <algorithm>

namespace smscope {
namespace embedded {
std::string_view workloads_ptx();
std::string_view pipelined_gemm_ptx();
} // namespace embedded
namespace {

constexpr const char* built_in_module = "built-in";

struct BufferSizes {
    size_t input = 0;
    size_t output = 0;
};

BufferSizes buffer_sizes(const std::string& workload, size_t n) {
    const std::map<std::string, BufferSizes> sizes{
        {"vector-add", {8 * n, 4 * n}},
        {"gemm", {8 * n * n + 4 * size_t{gemm_row_period} * gemm_column_period, 4 * n * n}},
        {"reduction", {4 * n, 0}},
        {"mandelbrot", {0, 4 * n * n}},
        {"scratch", {0, 4 * n}},
        {"uneven", {0, 4 * n}},
        {"pointer-chase", {128 * size_t{chase_rows}, 4 * n}},
        {"all-pairs", {8 * std::max<size_t>(n, constant_doubles), 8 * n}},
        {"gather", {4 * n * gather_columns, 4 * n}},
        {"register-heavy", {0, 4 * n}}};
    return sizes.at(workload);
}

std::string as_identifier(std::string name) {
    std::ranges::replace(name, '-', '_');
    return name;
}

/// The workload whose data, set-up and check a launch uses.
std::string problem_of(const Launch& launch) {
    return is_pipelined(launch) ? "gemm" : to_string(launch.workload);
}

/// The kernels use nothing newer, whichever toolkit compiled them.
std::string for_oldest_gpus(std::string_view compiled) {
    return ".version 6.3\n.target sm_50\n" + std::string(compiled.substr(compiled.find(".address_size")));
}

Kernel& built_in_kernel(Gpu& gpu, const KernelBuild& build) {
    return gpu.kernel(built_in_module, build, built_in_ptx);
}

class BuiltInJob final : public Job {
public:
    BuiltInJob(Gpu& gpu, const Launch& launch, size_t index)
        : gpu_(gpu), launch_(launch), index_(index), workload_(problem_of(launch)),
          sizes_(buffer_sizes(workload_, static_cast<size_t>(*launch.size))),
          output_(gpu.buffer(fmt::format("output {}", index), sizes_.output)),
          counters_(gpu.buffer(fmt::format("counters {}", index), 4 * size_t{workload_counters})),
          args_{.output = output_.address(),
                .counters = counters_.address(),
                .size = static_cast<unsigned>(*launch.size),
                .tile = static_cast<unsigned>(launch.tile.value_or(0)),
                .sms = static_cast<unsigned>(gpu.device.sm_count)} {
        if (sizes_.input > 0) {
            const auto set_up = [&](const DeviceBuffer& input) {
                args_.input = input.address();
                run_helper("setup");
            };
            args_.input =
                gpu.buffer(fmt::format("{} {}", workload_, args_.size), sizes_.input, set_up).address();
        }
        if (workload_ == "scratch") {
            make_scratch_pool(index);
        }
    }

    Kernel& kernel(Probing probing) override {
        if (is_pipelined(launch_)) {
            // A module has one log of phases, so each launch needs its own.
            return kernel_for(gpu_, launch_, probing, fmt::format("pipelined {}", index_),
                              built_in_entry(launch_), pipelined_ptx);
        }
        Kernel& kernel =
            kernel_for(gpu_, launch_, probing, built_in_module, built_in_entry(launch_), built_in_ptx);
        if (launch_.variant.starts_with("constant")) {
            check_cuda(cuda().cuMemcpyDtoD(kernel.variable("constant_input"), args_.input,
                                           sizeof(double) * constant_doubles),
                       "filling constant memory");
        }
        return kernel;
    }

    [[nodiscard]] KernelCall call(Pass /*pass*/) const override {
        KernelCall call = call_of(launch_, {bytes_of(args_)});
        if (is_pipelined(launch_)) {
            call.args.push_back(bytes_of(launch_.stages.value_or(1)));
        }
        return call;
    }

    void reset(Pass pass) override {
        counters_.zero();
        if (pass == Pass::measured) {
            output_.zero();
        }
    }

    void finish(LaunchTrace& launch) override {
        run_helper("check");
        const auto wrong = counters_.first<unsigned>();
        launch.measurements.edit().result = wrong == 0 ? ResultCheck::right : ResultCheck::wrong;
        if (workload_ == "scratch") {
            launch.notes.push_back(
                {NoteCode::scratch_pool,
                 {args_.sms * args_.blocks_per_sm, scratch_mib(pool_threads()), scratch_mib(args_.size)}});
        }
        if (wrong != 0) {
            const Note in_places{NoteCode::result_wrong_in_places, {static_cast<std::int64_t>(wrong)}};
            launch.notes.push_back(sizes_.output == 0 ? Note{NoteCode::result_wrong} : in_places);
        }
        if (launch_.variant.starts_with("constant") && args_.size > constant_doubles) {
            launch.notes.push_back(
                {NoteCode::constant_memory_full, {constant_doubles, args_.size - constant_doubles}});
        }
    }

private:
    static double scratch_mib(size_t threads) {
        return static_cast<double>(threads) * scratch_words * 4 / (1 << 20);
    }

    [[nodiscard]] size_t pool_threads() const {
        return size_t{args_.sms} * args_.blocks_per_sm * launch_.block.threads.x;
    }

    void make_scratch_pool(size_t index) {
        BlockShape shape = launch_.block;
        shape.regs = kernel(Probing::with_probe).attribute(CU_FUNC_ATTRIBUTE_NUM_REGS);
        const int resident = std::max(1, predicted_occupancy(gpu_.device.arch, shape).blocks_per_sm);
        args_.blocks_per_sm = 1;
        if (launch_.variant == "claimed") {
            // Each slot takes a counter, and the first counts the wrong results.
            args_.blocks_per_sm =
                std::min(static_cast<unsigned>(resident), (workload_counters - 1) / args_.sms);
        }
        args_.scratch =
            gpu_.buffer(fmt::format("pool {}", index), pool_threads() * scratch_words * 4).address();
    }

    void run_helper(std::string_view suffix) {
        const KernelCall helper{.grid = {8 * args_.sms}, .block = {256}, .args = {bytes_of(args_)}};
        built_in_kernel(gpu_, {fmt::format("{}_{}", as_identifier(workload_), suffix)})
            .launch(helper, nullptr);
        gpu_.wait();
    }

    Gpu& gpu_;
    Launch launch_;
    size_t index_;
    std::string workload_;
    BufferSizes sizes_;
    DeviceBuffer& output_;
    DeviceBuffer& counters_;
    WorkloadArguments args_;
};

} // namespace

std::string_view built_in_ptx() {
    static const std::string ptx = for_oldest_gpus(embedded::workloads_ptx());
    return ptx;
}

std::string_view pipelined_ptx() {
    static const std::string ptx = for_oldest_gpus(embedded::pipelined_gemm_ptx());
    return ptx;
}

std::string built_in_entry(const Launch& resolved) {
    if (is_pipelined(resolved)) {
        return fmt::format("pipelined_gemm_{}", resolved.tile.value_or(largest_pipeline_tile));
    }
    return as_identifier(to_string(resolved.workload) + (resolved.variant.empty() ? "" : "_") +
                         resolved.variant);
}

std::unique_ptr<Job> make_built_in_job(Gpu& gpu, const Launch& resolved, size_t index) {
    return std::make_unique<BuiltInJob>(gpu, resolved, index);
}

std::int64_t measure_timer_step(Gpu& gpu) {
    const DeviceBuffer& step = gpu.buffer("timer step", sizeof(unsigned));
    built_in_kernel(gpu, {"timer_step"}).launch({.args = {bytes_of(step.address())}}, nullptr);
    gpu.wait();
    return step.first<unsigned>();
}

} // namespace smscope
