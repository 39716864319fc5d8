#pragma once

#include "gpu/measure/built_in_constants.h"

// Shared by the host and the kernels, so this header stays plain enough for nvcc.
namespace smscope {

/// The one argument of every built-in kernel. Addresses are on the GPU.
struct WorkloadArguments {
    unsigned long long input = 0;  ///< Filled once, by NAME_setup.
    unsigned long long output = 0; ///< Zeroed before the measured run.
    unsigned long long scratch = 0;
    /// Zeroed before every run. NAME_check leaves the first at zero if the result is right.
    unsigned long long counters = 0;
    unsigned size = 0;
    unsigned tile = 0;
    unsigned sms = 0;
    unsigned blocks_per_sm = 0;
};

} // namespace smscope
