#include "core/base/error.h"
#include "core/base/text.h"
#include "core/scenario/expression.h"
#include "core/scenario/knobs.h"
#include "core/scenario/launch_keys.h"

#include <algorithm>

namespace smscope {
namespace {

/// "16x16" and "48 KiB" are values; "TILE" and "4 * block" are expressions.
bool looks_like_expression(std::string_view text) {
    const bool starts_with_number = text.find_first_of("0123456789+-.") == 0;
    return !text.empty() &&
           (!starts_with_number || text.find_first_of("*/+-^(;?", 1) != std::string_view::npos);
}

void set_launch_key(const Scenario& scenario, Launch& launch, const LaunchKey& key, std::string_view text) {
    const std::string name = key.name;
    if ((name == "grid" || name == "block" || name == "smem") && looks_like_expression(text) &&
        !parse_number(text)) {
        // Evaluated now only to report a misspelt name where it was written.
        evaluate_all(text, variables_of(scenario, launch, 1));
        key.set(launch, "");
        launch.expressions[name] = text;
        return;
    }
    const Workload old_workload = launch.workload;
    key.set(launch, text);
    launch.expressions.erase(name);
    if (launch.workload != old_workload) {
        launch.variant.clear();
        launch.size.reset();
        launch.tile.reset();
    }
}

} // namespace

void set_knob(Scenario& scenario, size_t launch, std::string_view key, std::string_view text) {
    text = trim(text);
    std::string name(key);
    std::ranges::replace(name, '-', '_');
    const auto custom = std::ranges::find(scenario.knobs, name, &CustomKnob::name);
    const LaunchKey* launch_key = find_launch_key(name);
    if (custom == scenario.knobs.end() && launch_key == nullptr && name != "device" && name != "sm_count") {
        std::vector<std::string> known = launch_key_names();
        std::ranges::transform(scenario.knobs, std::back_inserter(known), &CustomKnob::name);
        fail(ErrorKind::bad_input, "There is no knob '{}'.{}", key, suggestion(name, known));
    }
    try {
        if (custom != scenario.knobs.end()) {
            custom->value = evaluate(text, {});
        } else if (launch_key != nullptr) {
            set_launch_key(scenario, scenario.launches.at(launch), *launch_key, text);
        } else if (name == "device") {
            scenario.device = text;
        } else if (text.empty()) {
            scenario.sm_count.reset();
        } else {
            scenario.sm_count = static_cast<int>(parse_whole(text, 1, max_sm_count));
        }
    } catch (const Error& error) {
        throw error.within(key);
    }
}

size_t find_launch(const Scenario& scenario, std::string_view name) {
    std::vector<std::string> names;
    std::ranges::transform(scenario.launches, std::back_inserter(names), &Launch::name);
    if (const auto found = std::ranges::find(names, name); found != names.end()) {
        return static_cast<size_t>(found - names.begin());
    }
    for (size_t index = 0; index < names.size(); ++index) {
        if (name == std::to_string(index)) {
            return index;
        }
    }
    fail(ErrorKind::bad_input, "There is no launch '{}'. The launches are: {:.200}.", name,
         join(names, ", "));
}

} // namespace smscope
