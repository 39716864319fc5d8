#pragma once

#include "core/protocol/self_check.h"
#include "core/run/runner.h"
#include "core/scenario/kernel_arg.h"

#include <nlohmann/json_fwd.hpp>

namespace smscope {

/// A library that the agent loads at run time.
struct AgentComponent {
    std::string name; ///< "driver", "CUPTI", "NVRTC", "Sanitizer API", "OpenCL"
    bool found = false;
    std::string detail; ///< Its version; or what is lost without it, and how to get it.
    Remedy remedy;
};

struct AgentInventory {
    std::vector<Device> gpus;
    std::vector<Device> opencl;
    std::vector<AgentComponent> components;
};

/// A request whose `op` starts with this goes to the OpenCL back end.
inline constexpr std::string_view opencl_op_prefix = "opencl.";

nlohmann::json self_check_to_json(const SelfCheck& check);
SelfCheck self_check_from_json(const nlohmann::json& json);

nlohmann::json inventory_to_json(const AgentInventory& inventory);
AgentInventory inventory_from_json(const nlohmann::json& json);

nlohmann::json run_options_to_json(const RunOptions& options);
RunOptions run_options_from_json(const nlohmann::json& json);

nlohmann::json signatures_to_json(const std::vector<KernelSignature>& kernels);
std::vector<KernelSignature> signatures_from_json(const nlohmann::json& json);

} // namespace smscope
