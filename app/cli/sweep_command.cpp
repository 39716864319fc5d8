#include "app/cli/command.h"
#include "app/cli/knob_options.h"
#include "app/paint/sweep/sweep_painter.h"
#include "core/base/text.h"
#include "core/client/gpu_runner.h"
#include "core/client/record.h"
#include "core/run/model_runners.h"
#include "core/run/sweep/meters.h"
#include "core/trace/trace_file.h"

#include <CLI/CLI.hpp>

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
    KnobOptions knobs;
    TargetOptions target;
    RunOptions options;
};

void keepPointTrace(const Trace& trace, const std::string& folder, const Sweep& sweep,
                    const SweepPoint& point) {
    std::string name = setting_of(sweep, point);
    std::erase(name, ' ');
    std::ranges::replace_if(
        name, [](char letter) { return letter == '/' || letter == '\\' || letter == ':'; }, '_');
    std::error_code reportedBySaving;
    std::filesystem::create_directories(folder, reportedBySaving);
    save_trace(trace, std::filesystem::path(folder) / (name + ".smtrace"));
}

void sweepScenario(const SweepArguments& arguments, Sweep& sweep, const Progress& progress) {
    const Scenario base =
        arguments.knobs.scenario(arguments.positionals.empty() ? "" : arguments.positionals[0]);
    const size_t launch = arguments.knobs.launchIn(base);
    check_sweep_knobs(base, launch, sweep);
    const auto runner = arguments.simulate ? std::unique_ptr<Runner>(std::make_unique<SimulatorRunner>())
                                           : std::make_unique<GpuRunner>(arguments.target.via);
    const PointMeter time = scenario_meter(base, launch, *runner, arguments.options,
                                           arguments.repeats.value_or(default_sweep_repeats));
    const auto meter = [&](SweepPoint& point, Sweep& whole, const Progress& quiet) {
        time(point, whole, quiet);
        if (!arguments.keepFolder.empty()) {
            keepPointTrace(runner->run(scenario_at(base, launch, whole, point), arguments.options, quiet),
                           arguments.keepFolder, whole, point);
        }
    };
    run_sweep(sweep, meter, progress);
}

void sweepProgram(const SweepArguments& arguments, Sweep& sweep, const Progress& progress) {
    if (arguments.simulate) {
        fail(ErrorKind::usage, "A program cannot be simulated. Leave out --simulate.");
    }
    sweep.subject = join(arguments.positionals, " ");
    AgentLink link(arguments.target.via);
    // The program's own output would bury the verdict, so it goes with the progress.
    const ProgramIo io{
        .on_output = [](int, std::string_view bytes) { std::fwrite(bytes.data(), 1, bytes.size(), stderr); }};
    const auto meter = [&](SweepPoint& point, Sweep& whole, const Progress& quiet) {
        const RecordOptions options{.command = command_at(arguments.positionals, whole, point),
                                    .gpu = arguments.target.gpu == 0 ? std::nullopt
                                                                     : std::optional(arguments.target.gpu),
                                    .detail = RecordDetail::kernels,
                                    .kernel = arguments.onlyKernels};
        for (int repeat = 0; repeat < arguments.repeats.value_or(3); ++repeat) {
            const RecordedProgram recorded = record(link, options, io, quiet);
            quiet.check();
            add_recording(recorded.trace, recorded.exit_status, point, whole);
            if (repeat == 0 && !arguments.keepFolder.empty()) {
                keepPointTrace(recorded.trace, arguments.keepFolder, whole, point);
            }
        }
    };
    run_sweep(sweep, meter, progress);
}

int runSweep(SweepArguments& arguments) {
    for (const std::string& output : arguments.outputs) {
        checkSweepPath(QString::fromStdString(output));
    }
    std::vector<SweepAxis> axes;
    std::ranges::transform(arguments.axes, std::back_inserter(axes), parse_sweep_axis);
    Sweep sweep = plan_sweep(std::move(axes));
    arguments.options.gpu = arguments.target.gpu;
    ensureGui();

    const auto save = [&] {
        for (const std::string& output : arguments.outputs) {
            saveSweep(sweep, QString::fromStdString(output), lightTheme());
        }
    };
    const bool isProgram =
        arguments.positionals.size() > 1 || join(arguments.positionals, "").find('{') != std::string::npos;
    try {
        (isProgram ? sweepProgram : sweepScenario)(arguments, sweep, terminalProgress());
    } catch (const Error&) {
        if (sweep.points.front().status != PointStatus::not_run) {
            save();
            fmt::print(stderr, "The points that ran are saved. {}\n", sweep_verdict(sweep));
        }
        throw;
    }
    save();
    if (std::ranges::none_of(sweep.points, &SweepPoint::best)) {
        throw Error(ErrorKind::does_not_fit, sweep_verdict(sweep));
    }
    fmt::print("{}\n{}, {}. {}.\n", sweep_verdict(sweep), sweep.device, to_string(sweep.source),
               sweep.method);
    return 0;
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
    return {parser, [arguments] { return runSweep(*arguments); }, &arguments->positionals};
}

} // namespace smscope
