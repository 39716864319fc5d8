#include "gpu/cuda/kernel_file/file_job.h"

#include "core/base/note_codes.h"
#include "core/base/text.h"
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

std::vector<std::string> download_outputs(const BoundArguments& arguments) {
    std::vector<std::string> outputs;
    for (const ArgumentBuffer& buffer : arguments.buffers) {
        std::string& bytes = outputs.emplace_back(buffer.output ? buffer.working->bytes() : 0, '\0');
        if (buffer.output) {
            buffer.working->download(bytes.data(), bytes.size());
        }
    }
    return outputs;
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
        if (std::ranges::any_of(arguments_.buffers, &ArgumentBuffer::output)) {
            compare_with_reference(launch);
        }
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
            std::vector<std::string> example;
            for (const std::string& spec :
                 suggest_arguments(chosen_.kernel, kernel_file_of(launch_).path, "n")) {
                example.push_back(fmt::format("--arg '{}'", spec));
            }
            const Remedy remedy =
                example.empty() ? Remedy{} : Remedy{Remedy::Action::give_arguments, join(example, " ")};
            fail(ErrorKind::bad_input, remedy, "{} takes {}, but the launch gives {}.", chosen_.name,
                 format_count(std::ssize(parameters), "argument"), arguments_.values.size());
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

    /// The reference runs in this launch's buffers, whose own results are fetched first.
    void compare_with_reference(LaunchTrace& launch) {
        const std::vector<std::string> actual = download_outputs(arguments_);
        const std::string setting = describe_reference(scenario_, reference_, index_);
        std::vector<std::string> expected;
        try {
            FileJob reference(gpu_, compiler_, reference_, index_, {});
            Launch as_run = reference.launch_;
            as_run.block.regs =
                reference.kernel(Probing::without_probe).attribute(CU_FUNC_ATTRIBUTE_NUM_REGS);
            check_launch_fits(as_run, gpu_.device);
            run_job_alone(gpu_, reference, Pass::timing, Probing::without_probe);
            expected = download_outputs(reference.arguments_);
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::does_not_fit && error.kind() != ErrorKind::bad_input) {
                throw;
            }
            launch.notes.push_back({NoteCode::outputs_unchecked, {setting, error.what()}});
            return;
        }
        judge(actual, expected, setting.empty() ? "this setting without the probe" : setting, launch);
    }

    void judge(const std::vector<std::string>& actual, const std::vector<std::string>& expected,
               const std::string& setting, LaunchTrace& launch) const {
        ResultCheck& result = launch.measurements.edit().result;
        for (size_t i = 0; i < actual.size() && result != ResultCheck::wrong; ++i) {
            const ArgumentBuffer& buffer = arguments_.buffers[i];
            if (actual[i].size() != expected[i].size()) {
                launch.notes.push_back(
                    {NoteCode::argument_unchecked, {static_cast<int>(buffer.argument) + 1, setting}});
            } else if (buffer.output) {
                const std::string mismatch = describe_mismatch(*buffer.type, actual[i], expected[i]);
                result = mismatch.empty() ? ResultCheck::right : ResultCheck::wrong;
                if (!mismatch.empty()) {
                    launch.notes.push_back({NoteCode::argument_wrong,
                                            {static_cast<int>(buffer.argument) + 1, setting, mismatch}});
                }
            }
        }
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
