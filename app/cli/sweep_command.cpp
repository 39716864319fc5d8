#include "app/cli/command.h"
#include "app/cli/common_options.h"
#include "app/cli/gui.h"
#include "app/cli/knob_options.h"
#include "app/cli/terminal.h"
#include "app/ui/dialogs/export/save_export.h"
#include "core/base/file.h"
#include "core/base/rescue.h"
#include "core/client/gpu_runner.h"
#include "core/client/sweep.h"
#include "core/formats/open.h"
#include "core/run/model_runners.h"

namespace smscope {
namespace {

struct SweepArguments {
    std::vector<std::string> positionals; ///< A scenario file, or the program after "--".
    std::vector<std::string> axes;
    std::vector<std::string> outputs;
    std::string keepFolder;
    std::string onlyKernels;
    std::optional<int> repeats;
    bool simulate = false;
    bool sawDashes = false;
    KnobOptions knobs;
    TargetOptions target;
    RunOptions options;
};

bool sweepsProgram(const SweepArguments& arguments) {
    const std::vector<std::string>& words = arguments.positionals;
    if (words.size() != 1) {
        return words.size() > 1;
    }
    const std::string& word = words.front();
    if (word.find('{') != std::string::npos) {
        return true;
    }
    return arguments.sawDashes && word != "-" && kind_of_file(word) != FileKind::scenario;
}

SweepTrouble sweepScenario(Sweep& sweep, const SweepArguments& arguments) {
    const std::string file = arguments.positionals.empty() ? "" : arguments.positionals.front();
    ScenarioSweep request{.base = arguments.knobs.scenario(file),
                          .options = arguments.options,
                          .repeats = arguments.repeats.value_or(default_sweep_repeats),
                          .keep_folder = arguments.keepFolder};
    request.launch = arguments.knobs.choices().launch_in(request.base);
    request.options.gpu = arguments.target.index();
    request.options.api = arguments.target.api();
    if (arguments.simulate) {
        if (arguments.target.gpu || arguments.target.opencl || !arguments.target.via.empty() ||
            arguments.repeats) {
            printRemark("A simulated sweep uses no GPU and repeats exactly, so --gpu, --via and --repeats "
                        "do nothing. --device names the GPU to simulate.");
        }
        SimulatorRunner simulator;
        return sweep_scenario(sweep, request, simulator, terminalProgress());
    }
    GpuRunner gpu(arguments.target.via);
    return sweep_scenario(sweep, request, gpu, terminalProgress());
}

SweepTrouble sweepProgram(Sweep& sweep, const SweepArguments& arguments) {
    if (arguments.simulate) {
        fail(ErrorKind::usage, "A program cannot be simulated. Leave out --simulate.");
    }
    if (arguments.target.opencl) {
        fail(ErrorKind::usage,
             "Only a CUDA program can be swept. Leave out --opencl, or sweep its .cl file with --workload.");
    }
    // The program's own output would bury the verdict, so it goes with the progress.
    const auto toStderr = [](int /*stream*/, std::string_view bytes) {
        std::fwrite(bytes.data(), 1, bytes.size(), stderr);
    };
    const ProgramSweep request{.command = arguments.positionals,
                               .gpu = arguments.target.gpu,
                               .only_kernels = arguments.onlyKernels,
                               .repeats = arguments.repeats.value_or(default_program_sweep_repeats),
                               .keep_folder = arguments.keepFolder,
                               .io = {.on_output = toStderr, .on_note = notePrinter()}};
    AgentLink link(arguments.target.via);
    return sweep_program(sweep, request, link, terminalProgress());
}

/// Writes every output that can be written, and returns why the others could not.
std::vector<Error> writeSweepOutputs(const Sweep& sweep, const std::vector<std::string>& outputs) {
    ensureGui();
    std::vector<Error> failures;
    for (const std::string& output : outputs) {
        try {
            save_or_rescue([&] { saveSweep(sweep, QString::fromStdString(output), lightTheme()); },
                           "sweep.csv", [&](const auto& copy) { write_file(copy, sweep_csv(sweep)); });
        } catch (const Error& error) {
            failures.push_back(error);
        }
    }
    return failures;
}

int runSweep(const SweepArguments& arguments) {
    for (const std::string& output : arguments.outputs) {
        checkSweepPath(QString::fromStdString(output));
    }
    std::vector<SweepAxis> axes;
    std::ranges::transform(arguments.axes, std::back_inserter(axes), parse_sweep_axis);
    Sweep sweep = plan_sweep(std::move(axes));
    for (const std::string& output : arguments.outputs) {
        check_writable(output);
    }

    const SweepTrouble trouble =
        sweepsProgram(arguments) ? sweepProgram(sweep, arguments) : sweepScenario(sweep, arguments);
    const std::vector<Error> unwritten = writeSweepOutputs(sweep, arguments.outputs);
    std::ranges::for_each(unwritten, printError);
    if (trouble.not_kept) {
        printError(*trouble.not_kept);
    }
    if (trouble.stopped_by) {
        printRemark((unwritten.empty() ? "The points that ran are saved. " : "") + sweep_verdict(sweep));
        throw Error(*trouble.stopped_by);
    }
    if (std::ranges::count(sweep.points, PointStatus::ok, &SweepPoint::status) == 0) {
        const char* written = unwritten.empty() ? "\nThe output was written, with each point's reason." : "";
        throw Error(ErrorKind::does_not_fit, sweep_verdict(sweep) + written);
    }
    printResult(fmt::format("{}\n{}, {}. {}.\n", sweep_verdict(sweep), sweep.device, to_string(sweep.source),
                            sweep.method));
    const auto turnsBlock = [](const SweepAxis& axis) { return axis.knob == knob_key::block; };
    if (does_unequal_work(sweep) && std::ranges::any_of(sweep.axes, turnsBlock)) {
        printRemark(
            "Note: give --total-threads in place of --grid, and every block size does the same work.");
    }
    return unwritten.empty() && !trouble.not_kept ? 0 : 1;
}

} // namespace

Command addSweepCommand(CLI::App& app) {
    const auto arguments = std::make_shared<SweepArguments>();
    CLI::App* parser = app.add_subcommand("sweep", "Time one or two knobs over ranges");
    // An option that takes a list would swallow the "--" and the program.
    const auto addRepeatable = [&](const char* name, std::vector<std::string>& values, const char* help) {
        return parser->add_option(name, values, help)->allow_extra_args(false)->required();
    };
    parser
        ->add_option("SCENARIO", arguments->positionals,
                     "A scenario file, or: -- PROGRAM ARGS, with {knob} in them")
        ->type_name("");
    addRepeatable("--over", arguments->axes,
                  "A knob and its values: a list, or first:last:step. Once or twice")
        ->type_name("KNOB=VALUES");
    addRepeatable("-o,--output", arguments->outputs, ".csv, .png, .svg or .pdf; may be repeated")
        ->type_name("OUT");
    parser->add_flag("--simulate", arguments->simulate, "Predict, in place of measuring");
    parser
        ->add_option("--repeats", arguments->repeats,
                     "Timings of each point; 7 by default, and 3 for a program")
        ->check(CLI::Range(1, 10000).description(""))
        ->type_name("N");
    parser->add_option("--keep", arguments->keepFolder, "Also save each point's trace in this folder")
        ->type_name("DIR");
    parser
        ->add_option("--only", arguments->onlyKernels,
                     "Time only these kernels of a program, as `record --kernel`")
        ->type_name("PATTERN");
    arguments->target.addTo(*parser);
    addTimeoutOption(*parser, arguments->options.timeout_s);
    arguments->knobs.addTo(*parser);
    parser->footer(
        "Examples:\n"
        "  smscope sweep --workload gemm --over block=64:1024:64 --over smem=0,16K,48K -o gemm.png\n"
        "  smscope sweep --over block=128,256,512 -o bench.csv -- ./bench --block {block}");
    const auto run = [parser, arguments] {
        arguments->sawDashes = std::ranges::count(parser->remaining(), "--") > 0;
        return runSweep(*arguments);
    };
    return {parser, run, &arguments->positionals};
}

} // namespace smscope
