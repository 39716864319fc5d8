#include "app/cli/command.h"
#include "app/cli/common_options.h"
#include "app/cli/input.h"
#include "app/cli/knob_options.h"
#include "app/cli/terminal.h"
#include "core/text/occupancy_text.h"

namespace smscope {
namespace {

struct OccupancyArguments {
    std::string scenarioFile;
    std::string log;
    KnobOptions knobs;
    bool json = false;
};

OccupancyAnswer answerFor(const OccupancyArguments& arguments) {
    const Scenario scenario = arguments.knobs.scenario(arguments.scenarioFile);
    const size_t launch = arguments.knobs.choices().launch_in(scenario);
    if (arguments.log.empty()) {
        return answer_occupancy(scenario, launch);
    }
    const ChosenKnobs isChosen = chosen_knobs(arguments.knobs.choices(), !arguments.scenarioFile.empty());
    return answer_occupancy(scenario, launch, loadLogArgument(arguments.log), isChosen);
}

int runOccupancy(const OccupancyArguments& arguments) {
    const OccupancyAnswer answer = answerFor(arguments);
    if (arguments.json) {
        printJson(occupancy_json(answer, Voice::command_line));
    } else {
        printResult(occupancy_text(answer, Voice::command_line));
    }
    return 0;
}

} // namespace

Command addOccupancyCommand(CLI::App& app) {
    const auto arguments = std::make_shared<OccupancyArguments>();
    CLI::App* parser = app.add_subcommand("occupancy", "Say how many blocks fit an SM, and what limits them");
    addScenarioArgument(*parser, arguments->scenarioFile);
    parser
        ->add_option("--from", arguments->log,
                     "Output of ptxas, cuobjdump, hipcc or ncu, AMD assembly or Triton's JSON; - for stdin")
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
