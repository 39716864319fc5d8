#pragma once

#include "core/client/devices.h"

// The tables of `smscope devices`, without their headings.
namespace smscope {

std::string gpu_table(const std::vector<Device>& gpus);
std::string opencl_table(const MachineDevices& machine);
std::string component_table(const std::vector<AgentComponent>& components, Voice voice);
std::string catalogue_table(const std::vector<Device>& devices);
std::string architecture_table();

/// A line for each of the devices, and for each architecture.
std::string device_names(const std::vector<Device>& devices);
nlohmann::json opencl_device_json(const Device& device, const SelfCheck& check);
std::string devices_json(const MachineDevices& machine, const std::vector<Device>& catalogue);

} // namespace smscope
