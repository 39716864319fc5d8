#include "gpu/cuda/kernel_file/file_job.h"

#include "core/base/units.h"
#include "core/scenario/knob_keys.h"
#include "core/scenario/reference.h"
#include "core/scenario/resolve_launch.h"
#include "gpu/cuda/kernel_file/arguments.h"
#include "gpu/cuda/kernel_file/signatures.h"
#include "gpu/cuda/launch/probed_run.h"

#include <algorithm>

namespace smscope {
namespace {

std::optional<Dim3> declared_shape(const PtxFunction& kernel, std::string_view directive) {
    std::vector<int> sizes = tuning_values(kernel, directive);
    if (sizes.empty()) {
        return std::nullopt;
    }
    sizes.resize(3, 1);
    return Dim3{static_cast<std::uint32_t>(sizes[0]), static_cast<std::uint32_t>(sizes[1]),
                static_cast<std::uint32_t>(sizes[2])};
}

class FileJob final : public Job {
public:
    FileJob(Gpu& gpu, KernelCompiler& compiler, const Scenario& scenario, size_t index,
            const std::optional<Scenario>& reference)
        : gpu_(gpu), compiler_(compiler), scenario_(scenario), reference_(reference ? *reference : scenario),
          index_(index), launch_(resolve_launch(scenario, index, gpu.device)),
          chosen_(choose_kernel(compiler, scenario, index, gpu.device)) {
        const Variables variables = variables_of(scenario, launch_, gpu.device.sm_count);
        check_block();
        arguments_ = bind_arguments(gpu, launch_.args, variables, fmt::format("launch {}", index));
        check_arguments();
        call_ = call_of(launch_, arguments_.values);
        call_.cluster = declared_shape(chosen_.kernel, ".reqnctapercluster").value_or(launch_.cluster);
        call_.dynamic_smem = dynamic_smem(variables);
    }

    Kernel& kernel(Probing probing) override {
        // Each launch has a module of its own, so that launches share no variables.
        return kernel_for(gpu_, launch_, probing, fmt::format("{} {}", chosen_.file.id, index_),
                          chosen_.kernel.name, [&]() -> std::string_view { return chosen_.file.ptx; });
    }

    [[nodiscard]] KernelCall call(Pass /*pass*/) const override { return call_; }
    void reset(Pass /*pass*/) override { arguments_.restore(); }

    void finish(LaunchTrace& launch) override {
        launch.tags.workload =
            fmt::format("{} in {}", chosen_.name,
                        std::filesystem::path(kernel_file_of(launch_).path).filename().string());
        // The reference runs in this launch's buffers, whose own results are fetched first.
        judge_outputs(
            arguments_.download_outputs(), describe_reference(scenario_, reference_, index_),
            [this] { return run_reference(); }, launch);
    }

    [[nodiscard]] std::optional<int> barriers() const override { return barriers_used(chosen_.kernel); }

private:
    /// The knob is the total and only pads; an expression is the dynamic part that the kernel needs.
    int dynamic_smem(const Variables& variables) {
        const int declared = kernel(Probing::without_probe).attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
        const int padding = scenario_.launches[index_].block.smem_bytes - declared;
        const auto expression = launch_.expressions.find(knob_key::smem);
        const bool has_expression = expression != launch_.expressions.end();
        const int needed = has_expression ? static_cast<int>(evaluate(expression->second, variables)) : 0;
        return std::max(padding, needed);
    }

    void check_block() const {
        const Dim3 block = launch_.block.threads;
        if (const auto exact = declared_shape(chosen_.kernel, ".reqntid"); exact && exact != block) {
            fail(ErrorKind::does_not_fit, "{} was compiled for a block of exactly {}, not {}.", chosen_.name,
                 to_string(*exact), to_string(block));
        }
        if (const auto most = declared_shape(chosen_.kernel, ".maxntid");
            most && most->count() < block.count()) {
            fail(ErrorKind::does_not_fit,
                 "A block of {} is over the limit of {} that __launch_bounds__ sets for {}.",
                 format_count(block.count(), "thread"), most->count(), chosen_.name);
        }
    }

    void check_arguments() const {
        const auto& parameters = chosen_.kernel.parameters;
        if (arguments_.values.size() != parameters.size()) {
            check_argument_count(chosen_.name, arguments_.values.size(),
                                 suggest_arguments(chosen_.kernel, kernel_file_of(launch_).path, "n"));
        }
        for (size_t i = 0; i < parameters.size(); ++i) {
            const KernelArg arg = parse_kernel_arg(launch_.args[i]);
            if (arguments_.values[i].size() != parameters[i].bytes) {
                fail(ErrorKind::bad_input, "Argument {} of {} takes {} bytes, but '{}' gives {}.", i + 1,
                     chosen_.name, parameters[i].bytes, launch_.args[i], arguments_.values[i].size());
            }
            if (parameters[i].type.starts_with('f') &&
                (arg.kind != KernelArg::Kind::scalar || element_type(arg.type).is_whole())) {
                fail(ErrorKind::bad_input, "Argument {} of {} is a floating-point number, which '{}' is not.",
                     i + 1, chosen_.name, launch_.args[i]);
            }
        }
    }

    std::vector<KernelOutput> run_reference() {
        FileJob reference(gpu_, compiler_, reference_, index_, {});
        Launch as_run = reference.launch_;
        as_run.block.regs = reference.kernel(Probing::without_probe).attribute(CU_FUNC_ATTRIBUTE_NUM_REGS);
        check_launch_fits(as_run, gpu_.device);
        run_job_alone(gpu_, reference, Pass::timing, Probing::without_probe);
        return reference.arguments_.download_outputs();
    }

    Gpu& gpu_;
    KernelCompiler& compiler_;
    const Scenario& scenario_;
    const Scenario& reference_;
    size_t index_;
    Launch launch_;
    ChosenKernel chosen_;
    BoundArguments arguments_;
    KernelCall call_;
};

} // namespace

std::unique_ptr<Job> make_file_job(Gpu& gpu, KernelCompiler& compiler, const Scenario& scenario,
                                   size_t launch, const std::optional<Scenario>& reference) {
    return std::make_unique<FileJob>(gpu, compiler, scenario, launch, reference);
}

} // namespace smscope
