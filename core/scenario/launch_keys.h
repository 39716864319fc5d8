#pragma once

#include "core/scenario/scenario.h"

#include <nlohmann/json_fwd.hpp>

namespace smscope {

/// A launch's single-valued key. Scenario files, flags, sliders and sweeps all go through this table.
struct LaunchKey {
    const char* name;
    /// Empty text restores the default.
    void (*set)(Launch&, std::string_view text);
    /// Null when unset.
    nlohmann::json (*get)(const Launch&);
};

const std::vector<LaunchKey>& launch_keys();
std::vector<std::string> launch_key_names();
const LaunchKey* find_launch_key(std::string_view name);

/// Fails, giving the range, unless `text` is such a number.
std::int64_t parse_whole(std::string_view text, std::int64_t least, std::int64_t most);

} // namespace smscope
