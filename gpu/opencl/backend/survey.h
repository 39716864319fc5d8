#pragma once

#include "core/base/progress.h"
#include "gpu/opencl/launch/opened_device.h"

namespace smscope::opencl {

/// Runs the self-check, and leaves the device with a probe only if that passed.
void survey(OpenedDevice& opened, const Progress& progress);

} // namespace smscope::opencl
