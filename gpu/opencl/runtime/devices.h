#pragma once

#include "core/device/device.h"
#include "gpu/opencl/runtime/api.h"

namespace smscope::opencl {

struct FoundDevice {
    cl_device_id id = nullptr;
    Device device;
    bool takes_nvidia_options = false;
};

/// Those of every platform. NVIDIA's GPUs come first, so that they have the numbers that CUDA gives them, and
/// processors last. Fails if there is no loader or no device, saying what to install.
const std::vector<FoundDevice>& found_devices();

/// Fails if there is no such device.
const FoundDevice& found_device(int index);

} // namespace smscope::opencl
