#pragma once

#include "gpu/cuda/launch/gpu.h"

namespace smscope {

/// Measures what the driver does not tell: the timer's step, the GPCs and the cluster groups. Takes a few
/// short launches.
void survey(Gpu& gpu);

} // namespace smscope
