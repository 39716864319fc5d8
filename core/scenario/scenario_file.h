#pragma once

#include "core/scenario/scenario.h"

#include <nlohmann/json_fwd.hpp>

#include <filesystem>

namespace smscope {

/// Errors name `origin`, the key and its place. An unknown key is an error.
Scenario parse_scenario(std::string_view text, std::string_view origin);
Scenario scenario_from_json(const nlohmann::json& json, std::string_view origin);
nlohmann::json scenario_to_json(const Scenario& scenario);

/// Relative paths in the file are taken from its folder.
Scenario load_scenario(const std::filesystem::path& path);
void save_scenario(const Scenario& scenario, const std::filesystem::path& path);

} // namespace smscope
