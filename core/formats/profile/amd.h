#pragma once

#include "core/base/dim3.h"
#include "core/device/device.h"

// What AMD's runtimes report, in our terms.

namespace smscope {

/// A dispatch counts its grid in work-items, and its last work-group may be partial. No extent may be 0.
Dim3 work_groups_of(Dim3 work_items, Dim3 work_group);

/// The target behind the compute capability that HIP claims, which is its first two numbers: 9.4 is gfx942.
/// Empty if that leaves targets with different limits.
std::string amd_target_of(int major, int minor, int threads_per_cu);

/// As describe_device(). `name` and `target` may be empty, and `sms` counts WGPs on RDNA.
Device describe_amd_gpu(std::string_view name, std::string_view target, int sms);

} // namespace smscope
