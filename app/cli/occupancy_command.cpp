#include "app/cli/command.h"
#include "app/cli/knob_options.h"
#include "app/cli/occupancy_answer.h"
#include "core/base/file.h"
#include "core/base/note_codes.h"
#include "core/device/catalogue.h"
#include "core/formats/compiler_output.h"
#include "core/scenario/knobs.h"

#include <iostream>

namespace smscope {
namespace {

struct OccupancyArguments {
    std::string scenarioFile;
    std::string log;
    KnobOptions knobs;
    bool json = false;
};

std::vector<CompiledKernel> kernelsInLog(const std::string& path) {
    if (path != "-") {
        return load_compiler_output(path);
    }
    return parse_compiler_output(decode_text({std::istreambuf_iterator<char>(std::cin), {}}), "The input");
}

/// Takes from the build log whatever the knobs leave open, and returns sentences that say so.
std::vector<Note> applyBuildLog(const OccupancyArguments& arguments, Scenario& scenario, size_t launch) {
    const std::vector<CompiledKernel> kernels = kernelsInLog(arguments.log);
    const bool deviceChosen = arguments.knobs.has("device") || !arguments.scenarioFile.empty();
    const Architecture arch = device_of(scenario).arch;
    const auto builtForDevice = std::ranges::find_if(kernels, [&](const CompiledKernel& kernel) {
        const Architecture* built = find_architecture(kernel.arch);
        return built != nullptr && built->name == arch.name;
    });
    const bool matches = builtForDevice != kernels.end();
    const CompiledKernel kernel = pick_kernel(kernels, scenario.launches[launch].kernel,
                                              deviceChosen && matches ? builtForDevice->arch : "");

    std::vector<Note> notes{{NoteCode::from_build_log, {describe(kernel)}}};
    if (!deviceChosen && !kernel.arch.empty()) {
        scenario.device = kernel.arch;
    } else if (kernel.vendor != arch.vendor) {
        fail(ErrorKind::usage, "The log is from {} compiler. Name the GPU that it is for with --device.",
             kernel.vendor == Vendor::amd ? "an AMD" : "an NVIDIA");
    } else if (!deviceChosen) {
        notes.push_back({NoteCode::log_names_no_architecture});
    } else if (!matches && !kernel.arch.empty()) {
        notes.push_back({NoteCode::built_for_other_architecture, {arch.name}});
    }
    for (const auto& [key, text] : knob_values(kernel)) {
        if (!arguments.knobs.has(key)) {
            set_knob(scenario, launch, key, text);
        }
    }
    if (!arguments.knobs.has("smem")) {
        notes.push_back({NoteCode::log_has_static_smem_only});
    }
    return notes;
}

int runOccupancy(const OccupancyArguments& arguments) {
    Scenario scenario = arguments.knobs.scenario(arguments.scenarioFile);
    const size_t launch = arguments.knobs.launchIn(scenario);
    std::vector<Note> notes;
    if (!arguments.log.empty()) {
        notes = applyBuildLog(arguments, scenario, launch);
    }
    OccupancyAnswer answer = answerOccupancy(scenario, launch);
    answer.notes.insert(answer.notes.end(), notes.begin(), notes.end());
    fmt::print("{}", arguments.json ? occupancyAsJson(answer) : occupancyAsText(answer));
    return 0;
}

} // namespace

Command addOccupancyCommand(CLI::App& app) {
    const auto arguments = std::make_shared<OccupancyArguments>();
    CLI::App* parser = app.add_subcommand("occupancy", "Say how many blocks fit an SM, and what limits them");
    parser->add_option("SCENARIO", arguments->scenarioFile, "A scenario file")->type_name("");
    parser
        ->add_option("--from", arguments->log,
                     "Output of ptxas -v, cuobjdump -res-usage or hipcc; - for stdin")
        ->type_name("LOG");
    parser->add_flag("--json", arguments->json, "Print JSON");
    arguments->knobs.addTo(*parser);
    parser->footer("Examples:\n"
                   "  smscope occupancy --block 128 --smem 44000\n"
                   "  smscope occupancy --device mi300x --block 256 --regs 96 --agprs 32 --json\n"
                   "  nvcc -arch=sm_90 -Xptxas -v -c my.cu 2>&1 | smscope occupancy --from - --block 16x16");
    return {parser, [arguments] { return runOccupancy(*arguments); }};
}

} // namespace smscope
