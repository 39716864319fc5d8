#include "app/cli/command.h"
#include "app/cli/common_options.h"
#include "app/cli/input.h"
#include "app/cli/knob_options.h"
#include "app/cli/output.h"
#include "app/cli/terminal.h"
#include "core/client/what_if.h"
#include "core/run/simulate/simulate.h"
#include "core/scenario/knob_keys.h"

namespace smscope {
namespace {

struct SimulateArguments {
    std::string scenarioFile;
    std::string replayFile;
    std::string output;
    KnobOptions knobs;
};

Trace simulateScenario(const SimulateArguments& arguments) {
    const Scenario scenario = arguments.knobs.scenario(arguments.scenarioFile);
    rejectOverwriting(scenario.device, arguments.output);
    return simulate(scenario, terminalProgress());
}

Trace replayFile(const SimulateArguments& arguments) {
    const Trace measured = openTraceArgument({arguments.replayFile}, {});
    const WhatIf change{
        .turn_knobs = [&](Scenario& scenario) { arguments.knobs.choices().apply_to(scenario); },
        .sets_device = arguments.knobs.choices().has(knob_key::device),
        .sets_sm_count = arguments.knobs.choices().has(knob_key::sm_count)};
    return replay_what_if(measured, change, terminalProgress());
}

int runSimulate(const SimulateArguments& arguments) {
    checkOutputPath(arguments.output);
    Trace trace = arguments.replayFile.empty() ? simulateScenario(arguments) : replayFile(arguments);
    printNotes(trace);
    writeOutput(std::move(trace), arguments.output, terminalProgress());
    return 0;
}

} // namespace

Command addSimulateCommand(CLI::App& app) {
    const auto arguments = std::make_shared<SimulateArguments>();
    CLI::App* parser = app.add_subcommand("simulate", "Predict a schedule, with no GPU");
    addScenarioArgument(*parser, arguments->scenarioFile);
    addOutputOption(*parser, arguments->output);
    parser
        ->add_option("--replay", arguments->replayFile,
                     "Reschedule this trace's blocks, with their durations held fixed")
        ->type_name("TRACE")
        ->excludes("SCENARIO");
    arguments->knobs.addTo(*parser);
    parser->footer("Examples:\n"
                   "  smscope simulate --device gtx280 --grid 60 --block 300 --regs 27 -o sixty.png\n"
                   "  smscope simulate --replay gemm.smtrace --device a100 -o on-a100.smtrace");
    return {parser, [arguments] { return runSimulate(*arguments); }};
}

} // namespace smscope
