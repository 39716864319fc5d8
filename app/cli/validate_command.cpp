#include "app/cli/command.h"
#include "app/cli/knob_options.h"
#include "core/base/json.h"
#include "core/base/units.h"
#include "core/client/gpu_runner.h"
#include "core/run/validation.h"
#include "core/scenario/scenario_file.h"
#include "core/text/text_table.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <random>

namespace smscope {
namespace {

struct ValidateArguments {
    int count = 200;
    int runs = 3;
    std::uint32_t seed = std::random_device{}();
    bool json = false;
    TargetOptions target;
};

Json launchTimesJson(const std::vector<TimeRange>& times) {
    Json json = Json::array();
    for (const TimeRange& time : times) {
        json.push_back({time.start, time.end});
    }
    return json;
}

bool isMiss(const ValidatedCase& one) {
    return one.error > accepted_schedule_error;
}

void printValidationJson(const std::vector<ValidatedCase>& cases, const Device& device, std::uint32_t seed) {
    Json json{{"device", device.name},
              {"seed", seed},
              {"tolerance", accepted_schedule_error},
              {"within_tolerance", std::ssize(cases) - std::ranges::count_if(cases, isMiss)}};
    for (const ValidatedCase& one : cases) {
        Json& entry = json["cases"].emplace_back(Json{{"name", one.scenario.title},
                                                      {"scenario", scenario_to_json(one.scenario)},
                                                      {"smem_config", one.smem_configs},
                                                      {"predicted", launchTimesJson(one.predicted)},
                                                      {"error", one.error},
                                                      {"spread", one.spread}});
        for (const auto& run : one.runs) {
            entry["runs"].push_back(launchTimesJson(run));
        }
    }
    fmt::print("{}\n", dump_json(json));
}

void printValidation(std::vector<ValidatedCase> cases, const Device& device, std::uint32_t seed) {
    std::ranges::stable_sort(cases, std::greater{}, &ValidatedCase::error);
    const auto right = std::ssize(cases) - std::ranges::count_if(cases, isMiss);
    fmt::print("{}, seed {}: {} of {} ({:.1f}%) are predicted within {}. The median error is {:.2f}%.\n",
               device.name, seed, right, format_count(std::ssize(cases), "scenario"),
               100.0 * static_cast<double>(right) / static_cast<double>(cases.size()),
               format_percent(accepted_schedule_error), 100 * cases[cases.size() / 2].error);
    std::vector<std::vector<std::string>> misses{{"Miss", "Error", "Runs differ by"}};
    for (size_t i = 0; i < cases.size() && isMiss(cases[i]); ++i) {
        misses.push_back({cases[i].scenario.title, fmt::format("{:.1f}%", 100 * cases[i].error),
                          fmt::format("{:.1f}%", 100 * cases[i].spread)});
    }
    if (misses.size() > 1) {
        fmt::print("\n{}\nWith --seed {} --json, each scenario comes with its times.\n",
                   text_table(misses, "lrr"), seed);
    }
}

int validateModel(const ValidateArguments& arguments) {
    const Progress progress = terminalProgress();
    GpuRunner gpu(arguments.target.via);
    const Device device = gpu.measure_device(arguments.target.gpu, progress);
    const RunOptions options{.gpu = arguments.target.gpu, .keep_blocks = false};
    std::vector<ValidatedCase> cases;
    for (const Scenario& scenario : random_scenarios(device, arguments.count, arguments.seed)) {
        progress.step(static_cast<double>(cases.size()) / arguments.count, "Validating");
        cases.push_back(validate_case(scenario, device, gpu, options, arguments.runs, progress.quiet()));
    }
    (arguments.json ? printValidationJson(cases, device, arguments.seed)
                    : printValidation(cases, device, arguments.seed));
    return 0;
}

} // namespace

Command addValidateCommand(CLI::App& app) {
    const auto arguments = std::make_shared<ValidateArguments>();
    CLI::App* parser =
        app.add_subcommand("validate", "Check the simulator against a GPU, on random scenarios");
    parser->add_option("--count", arguments->count, "Scenarios; 200 by default")
        ->check(CLI::Range(1, 100000).description(""))
        ->type_name("N");
    parser->add_option("--runs", arguments->runs, "Runs of each; the nearest counts. 3 by default")
        ->check(CLI::Range(1, 100).description(""))
        ->type_name("N");
    parser->add_option("--seed", arguments->seed, "Repeat an earlier set; a new one by default")
        ->type_name("N");
    parser->add_flag("--json", arguments->json, "Print every scenario with its measured and predicted times");
    arguments->target.addTo(*parser);
    parser->footer("Example:\n  smscope validate --count 500 --via 'ssh gpubox'");
    return {parser, [arguments] { return validateModel(*arguments); }};
}

} // namespace smscope
