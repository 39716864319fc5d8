#pragma once

#include "core/protocol/self_check.h"
#include "gpu/opencl/probe/groups.h"
#include "gpu/opencl/runtime/context.h"

namespace smscope::opencl {

/// A device in use, and what its survey found.
struct OpenedDevice {
    explicit OpenedDevice(const FoundDevice& found) : context(found), device(found.device) {}

    Context context;
    Device device;
    SelfCheck check;
    /// Empty where there is no probe, or none that can be trusted.
    std::optional<Calibration> probe;
    /// Without a probe `spin` has no clock, and counts instead.
    double ns_per_count = 1;

    /// What stands before each of its programs.
    [[nodiscard]] std::string prelude() const {
        return prelude_for(probe ? std::optional(probe->dialect) : std::nullopt);
    }
};

} // namespace smscope::opencl
