#pragma once

#include "core/protocol/messages.h"

#include <filesystem>

namespace smscope {

/// What one machine can measure on.
struct MachineDevices {
    AgentInventory inventory;
    std::vector<SelfCheck> self_checks; ///< Of each of its OpenCL devices.
};

/// The devices and components behind a prefix, or on this machine if `via` is empty. Much works without a
/// local agent, so one that fails is only listed as a missing component.
MachineDevices devices_of(const std::string& via, const Progress& progress = {});

/// The file in which to save a device: `name` itself if it ends in .json, or else one in the user's
/// catalogue. Fails if the device could not be saved there.
std::filesystem::path device_file_for(const std::string& name);

} // namespace smscope
