#pragma once

#include "core/scenario/scenario.h"

#include <nlohmann/json_fwd.hpp>

namespace smscope {

/// Reads "16", "8,16,32", "0,16K,48K" or "32:1024:32" (first:last:step) into its values, as text.
std::vector<std::string> parse_knob_values(std::string_view text);

/// A number, a list of stops, a range in a string, or {"value": ..., "values": ...}.
CustomKnob custom_knob_from_json(const std::string& name, const nlohmann::json& json);

/// "TILE=8,16,32" declares a knob, set to its first value; "TILE=16" sets it, declaring it if need be.
void declare_knob(Scenario& scenario, std::string_view assignment);

} // namespace smscope
