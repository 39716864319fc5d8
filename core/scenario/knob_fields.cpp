#include "core/scenario/knob_fields.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/scenario/total_threads.h"

#include <algorithm>
#include <cmath>

namespace smscope {

std::int64_t parse_whole(std::string_view text, std::int64_t least, std::int64_t most) {
    const auto number = parse_number(text);
    const bool is_whole = number && *number == std::floor(*number);
    if (!is_whole || *number < static_cast<double>(least) || *number > static_cast<double>(most)) {
        fail(ErrorKind::bad_input, "'{}' must be a whole number from {} to {}.", text, format_count(least),
             format_count(most));
    }
    return static_cast<std::int64_t>(*number);
}

int knob_parser::Bytes::parse(std::string_view text) {
    return Count::parse(std::to_string(parse_bytes(text)));
}

double knob_parser::Microseconds::parse(std::string_view text) {
    constexpr double hour_us = 3600e6;
    const auto without_unit = parse_number(text);
    const double us = without_unit ? *without_unit : parse_time_ns(text) / 1000;
    if (us < 0 || us > hour_us) {
        fail(ErrorKind::bad_input, "'{}' must be from 0 µs to an hour.", text);
    }
    return us;
}

bool knob_parser::Flag::parse(std::string_view text) {
    const std::string lower = to_lower(text);
    const bool is_on = lower == "true" || lower == "1";
    if (!is_on && lower != "false" && lower != "0") {
        fail(ErrorKind::bad_input, "'{}' must be true or false.", text);
    }
    return is_on;
}

int knob_parser::WaveSize::parse(std::string_view text) {
    if (text != "32" && text != "64") {
        fail(ErrorKind::bad_input, "'{}' must be 32 or 64.", text);
    }
    return Count::parse(text);
}

KnobField total_threads_field() {
    const auto set = [](Scenario& /*scenario*/, Launch& launch, std::string_view text) {
        launch.total_threads = text.empty() ? std::nullopt : std::optional(parse_total_threads(text));
    };
    const auto get = [](const Scenario& /*scenario*/, const Launch& launch) -> Json {
        if (!launch.total_threads) {
            return nullptr;
        }
        const auto [x, y, z] = *launch.total_threads;
        return y == 1 && z == 1 ? Json(x) : Json::array({x, y, z});
    };
    return {.kind = KnobKind::shape, .set = set, .get = get};
}

const std::vector<std::string>& launch_detail_names() {
    static const std::vector<std::string> names{"blocks", "warps", "loops"};
    return names;
}

KnobField detail_field() {
    const auto set = [](Scenario& /*scenario*/, Launch& launch, std::string_view text) {
        const std::vector<std::string>& names = launch_detail_names();
        const auto found = text.empty() ? names.begin() : std::ranges::find(names, text);
        if (found == names.end()) {
            fail(ErrorKind::bad_input, "'{}' must be blocks, warps or loops.", text);
        }
        launch.detail = static_cast<LaunchDetail>(found - names.begin());
    };
    const auto get = [](const Scenario& /*scenario*/, const Launch& launch) -> Json {
        return launch_detail_names().at(static_cast<size_t>(launch.detail));
    };
    return {.kind = KnobKind::choice, .set = set, .get = get};
}

KnobField workload_field() {
    const auto set = [](Scenario& /*scenario*/, Launch& launch, std::string_view text) {
        Workload chosen = text.empty() ? Workload{} : parse_workload(text);
        if (chosen != launch.workload && std::holds_alternative<BuiltIn>(launch.workload)) {
            launch.variant.clear();
            launch.size.reset();
            launch.tile.reset();
            launch.stages.reset();
        }
        launch.workload = std::move(chosen);
    };
    const auto get = [](const Scenario& /*scenario*/, const Launch& launch) -> Json {
        return to_string(launch.workload);
    };
    return {.kind = KnobKind::choice, .set = set, .get = get};
}

} // namespace smscope
