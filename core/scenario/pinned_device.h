#pragma once

#include "core/scenario/scenario.h"

namespace smscope {

/// A scenario can only name a device, but a trace or a GPU describes its own, with a measured clock and
/// topology. This keeps such a description in use for as long as the knobs name no other device.
class PinnedDevice {
public:
    /// `device` is what the device knobs of `scenario` stand for.
    PinnedDevice(const Scenario& scenario, Device device)
        : name_(scenario.device), sm_count_(scenario.sm_count), device_(std::move(device)) {}

    [[nodiscard]] Device device_for(const Scenario& scenario) const;

private:
    std::string name_;
    std::optional<int> sm_count_;
    Device device_;
};

/// Makes the scenario name `device` as nearly as the catalogue allows, for when it is saved or swept.
void name_device_in(Scenario& scenario, const Device& device);

} // namespace smscope
