#include "app/cli/command.h"
#include "app/cli/knob_options.h"
#include "app/cli/output.h"
#include "core/formats/open.h"
#include "core/run/replay.h"
#include "core/run/simulate/simulate.h"

namespace smscope {
namespace {

struct SimulateArguments {
    std::string scenarioFile;
    std::string replayFile;
    std::string output;
    KnobOptions knobs;
};

Trace replayWithKnobs(const SimulateArguments& arguments, const Progress& progress) {
    const Trace measured = open_trace({arguments.replayFile}, {}, progress);
    Scenario scenario = scenario_of(measured);
    if (arguments.knobs.has("device")) {
        scenario.sm_count.reset();
    }
    arguments.knobs.applyTo(scenario);
    const bool otherDevice = arguments.knobs.has("device") || arguments.knobs.has("sm_count");
    return replay(measured, scenario,
                  otherDevice ? device_of(scenario)
                              : measured.devices.at(static_cast<size_t>(measured.launches.at(0).device)),
                  progress);
}

int runSimulate(const SimulateArguments& arguments) {
    checkOutputPath(arguments.output);
    const Progress progress = terminalProgress();
    Trace trace = arguments.replayFile.empty()
                      ? simulate(arguments.knobs.scenario(arguments.scenarioFile), progress)
                      : replayWithKnobs(arguments, progress);
    printNotes(trace);
    writeOutput(std::move(trace), arguments.output, progress);
    return 0;
}

} // namespace

Command addSimulateCommand(CLI::App& app) {
    const auto arguments = std::make_shared<SimulateArguments>();
    CLI::App* parser = app.add_subcommand("simulate", "Predict a schedule, with no GPU");
    auto* scenario =
        parser->add_option("SCENARIO", arguments->scenarioFile, "A scenario file")->type_name("");
    addOutputOption(*parser, arguments->output);
    parser
        ->add_option("--replay", arguments->replayFile,
                     "Reschedule this trace's blocks, with their durations held fixed")
        ->type_name("TRACE")
        ->excludes(scenario);
    arguments->knobs.addTo(*parser);
    parser->footer("Examples:\n"
                   "  smscope simulate --device gtx280 --grid 60 --block 300 --regs 27 -o sixty.png\n"
                   "  smscope simulate --replay gemm.smtrace --device a100 -o on-a100.smtrace");
    return {parser, [arguments] { return runSimulate(*arguments); }};
}

} // namespace smscope
