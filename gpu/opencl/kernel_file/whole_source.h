#pragma once

#include "core/scenario/scenario.h"

namespace smscope::opencl {

/// The launch's file with what it includes written out in place, each part marked with its file and line. So
/// the probe can reach a kernel in a header, and no driver's cache misses a change to one.
std::string whole_source(const Launch& launch);

} // namespace smscope::opencl
