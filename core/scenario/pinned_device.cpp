#include "core/scenario/pinned_device.h"

#include "core/base/error.h"
#include "core/device/catalogue.h"

namespace smscope {

Device PinnedDevice::device_for(const Scenario& scenario) const {
    const bool sm_count_was_cleared = sm_count_ && !scenario.sm_count;
    if (scenario.device != name_ || sm_count_was_cleared) {
        return device_of(scenario);
    }
    return scenario.sm_count == sm_count_ ? device_ : with_sm_count(device_, *scenario.sm_count);
}

void name_device_in(Scenario& scenario, const Device& device) {
    for (const std::string& name : {device.id, device.arch.name}) {
        try {
            const bool same_size = find_device(name).sm_count == device.sm_count || device.sm_count == 0;
            scenario.device = name;
            scenario.sm_count = same_size ? std::nullopt : std::optional(device.sm_count);
            return;
        } catch (const Error&) {
            continue;
        }
    }
}

} // namespace smscope
