#pragma once

#include "core/protocol/messages.h"

// The tables of `smscope devices`, without their headings.
namespace smscope {

std::string gpu_table(const std::vector<Device>& gpus);
std::string component_table(const std::vector<AgentComponent>& components, Voice voice);
std::string catalogue_table(const std::vector<Device>& devices);
std::string architecture_table();

/// A line for each of the devices, and for each architecture.
std::string device_names(const std::vector<Device>& devices);
std::string devices_json(const AgentInventory& inventory, const std::vector<Device>& catalogue);

} // namespace smscope
