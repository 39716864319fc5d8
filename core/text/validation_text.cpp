#include "core/text/validation_text.h"

#include "core/base/json.h"
#include "core/base/units.h"
#include "core/scenario/scenario_file.h"
#include "core/text/text_table.h"

namespace smscope {
namespace {

Json launch_times_json(const std::vector<TimeRange>& times) {
    Json json = Json::array();
    for (const TimeRange& time : times) {
        json.push_back({time.start, time.end});
    }
    return json;
}

Json validated_case_json(const ValidatedCase& one) {
    Json json{{"name", one.scenario.title},
              {"scenario", scenario_to_json(one.scenario)},
              {"smem_config", one.smem_configs},
              {"predicted", launch_times_json(one.predicted)},
              {"error", one.error},
              {"spread", one.spread}};
    std::ranges::transform(one.runs, std::back_inserter(json["runs"]), launch_times_json);
    return json;
}

} // namespace

std::string validation_text(const Validation& validation) {
    const std::vector<ValidatedCase> misses = validation.misses();
    const auto count = std::ssize(validation.cases);
    const auto right = count - std::ssize(misses);
    std::string summary =
        fmt::format("{}, seed {}: {} of {} ({:.1f}%) are predicted within {}. The median error is {:.2f}%.\n",
                    validation.device.name, validation.seed, right, format_count(count, "scenario"),
                    100.0 * static_cast<double>(right) / static_cast<double>(count),
                    format_percent(accepted_schedule_error), 100 * validation.median_error());
    if (misses.empty()) {
        return summary;
    }
    std::vector<std::vector<std::string>> rows{{"Miss", "Error", "Runs differ by"}};
    for (const ValidatedCase& miss : misses) {
        rows.push_back({miss.scenario.title, fmt::format("{:.1f}%", 100 * miss.error),
                        fmt::format("{:.1f}%", 100 * miss.spread)});
    }
    return summary + '\n' + text_table(rows, "lrr");
}

std::string validation_json(const Validation& validation) {
    Json json{{"device", validation.device.name},
              {"seed", validation.seed},
              {"tolerance", accepted_schedule_error},
              {"within_tolerance", validation.cases.size() - validation.misses().size()}};
    std::ranges::transform(validation.cases, std::back_inserter(json["cases"]), validated_case_json);
    return dump_json(json) + '\n';
}

} // namespace smscope
