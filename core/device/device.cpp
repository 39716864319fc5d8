#include "core/device/device.h"

#include "core/base/error.h"

namespace smscope {

Words words_for(const Architecture& arch) {
    if (arch.vendor == Vendor::amd) {
        return {arch.has_wgp ? "WGP" : "CU", "work-group", "wavefront", "work-item", "LDS", "VGPRs", "SE"};
    }
    if (arch.vendor != Vendor::nvidia) {
        const std::string_view unit = arch.vendor == Vendor::processor ? "core" : "CU";
        return {unit, "work-group", "sub-group", "work-item", "local memory", "registers", "group"};
    }
    return {"SM", "block", "warp", "thread", "shared memory", "registers", "GPC"};
}

Device with_sm_count(Device device, int sm_count) {
    if (sm_count < 1 || sm_count > max_sm_count) {
        fail(ErrorKind::bad_input, "A device has from 1 to {} SMs, not {}.", max_sm_count, sm_count);
    }
    if (sm_count != device.sm_count) {
        device.sm_count = sm_count;
        device.gpcs.clear();
        device.cluster_groups.clear();
        device.sm_labels.clear();
        device.scheduling.checked = false;
    }
    return device;
}

} // namespace smscope
