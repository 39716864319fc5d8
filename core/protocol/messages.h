#pragma once

#include "core/run/runner.h"
#include "core/scenario/kernel_arg.h"

#include <nlohmann/json_fwd.hpp>

namespace smscope {

/// A library that the agent loads at run time.
struct AgentComponent {
    std::string name; ///< "driver", "CUPTI", "NVRTC", "Sanitizer API"
    bool found = false;
    std::string detail; ///< Its version; or what is lost without it, and how to get it.
    Remedy remedy;
};

struct AgentInventory {
    std::vector<Device> gpus;
    std::vector<AgentComponent> components;
};

nlohmann::json inventory_to_json(const AgentInventory& inventory);
AgentInventory inventory_from_json(const nlohmann::json& json);

nlohmann::json run_options_to_json(const RunOptions& options);
RunOptions run_options_from_json(const nlohmann::json& json);

nlohmann::json signatures_to_json(const std::vector<KernelSignature>& kernels);
std::vector<KernelSignature> signatures_from_json(const nlohmann::json& json);

} // namespace smscope
