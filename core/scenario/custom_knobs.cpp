#include "core/scenario/custom_knobs.h"

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/scenario/expression.h"
#include "core/scenario/knob_table.h"

#include <algorithm>
#include <cctype>

namespace smscope {
namespace {

constexpr double max_knob_values = 10000;

double number_or_size(std::string_view text) {
    const auto number = parse_number(text);
    return number ? *number : static_cast<double>(parse_bytes(text));
}

std::vector<double> knob_stops(const Json& json) {
    std::vector<double> stops;
    for (const Json& part : json.is_array() ? json : Json::array({json})) {
        std::ranges::transform(parse_knob_values(text_of(part)), std::back_inserter(stops), number_or_size);
    }
    return stops;
}

void check_knob_name(const std::string& name) {
    const auto in_identifier = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '_';
    };
    if (name.empty() || name.find_first_of("0123456789") == 0 || !std::ranges::all_of(name, in_identifier)) {
        fail(ErrorKind::bad_input, "'{}' cannot name a knob: use letters, digits and '_', as in TILE.", name);
    }
    const KnobSpec* built_in = find_knob(name);
    if (is_reserved_variable(name) || (built_in != nullptr && !built_in->yields_its_name)) {
        fail(ErrorKind::bad_input,
             "'{}' is already a built-in knob. Choose another name, or write it in capitals.", name);
    }
}

} // namespace

std::vector<std::string> parse_knob_values(std::string_view text) {
    std::vector<std::string> values;
    for (const std::string_view item : split(text, ',')) {
        const auto range = split(item, ':');
        if (trim(item).empty() || range.size() > 3) {
            fail(ErrorKind::bad_input, "'{}' is not a list of values, as in 0,16K,48K or 32:1024:32.", text);
        }
        if (range.size() == 1) {
            values.emplace_back(trim(item));
            continue;
        }
        const double first = number_or_size(range[0]);
        const double step = range.size() == 3 ? number_or_size(range[2]) : 1;
        const double steps = step > 0 ? (number_or_size(range[1]) - first) / step : -1;
        if (!(steps >= 0 && steps + static_cast<double>(values.size()) < max_knob_values)) {
            fail(ErrorKind::bad_input,
                 "The range '{}' must rise, by a step above zero, in fewer than {} steps.", item,
                 max_knob_values);
        }
        for (int i = 0; i <= steps + 1e-9; ++i) {
            values.push_back(fmt::format("{:.12g}", first + i * step));
        }
    }
    return values;
}

CustomKnob custom_knob_from_json(const std::string& name, const Json& json) {
    check_knob_name(name);
    if (json.is_object()) {
        reject_unknown_keys(json, {"value", "values"}, name);
    }
    CustomKnob knob{.name = name,
                    .values = knob_stops(json.is_object() ? json.value("values", Json::array()) : json)};
    if (json.is_object() && json.contains("value")) {
        knob.value = number_or_size(text_of(json["value"]));
    } else if (!knob.values.empty()) {
        knob.value = knob.values.front();
    } else {
        fail(ErrorKind::bad_input, "The knob '{}' needs a value.", name);
    }
    if (knob.values.empty()) {
        knob.values = {knob.value};
    }
    std::ranges::sort(knob.values);
    return knob;
}

void declare_knob(Scenario& scenario, std::string_view assignment) {
    const size_t equals = assignment.find('=');
    if (equals == std::string_view::npos) {
        fail(ErrorKind::bad_input, "'{}' must be NAME=VALUES, as in TILE=8,16,32.", assignment);
    }
    const CustomKnob knob =
        custom_knob_from_json(std::string(trim(assignment.substr(0, equals))), assignment.substr(equals + 1));
    const auto known = std::ranges::find(scenario.knobs, knob.name, &CustomKnob::name);
    if (known == scenario.knobs.end()) {
        scenario.knobs.push_back(knob);
    } else if (knob.values.size() == 1) {
        known->value = knob.value;
    } else {
        *known = knob;
    }
}

} // namespace smscope
