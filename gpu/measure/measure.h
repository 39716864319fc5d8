#pragma once

#include "core/run/runner.h"
#include "gpu/measure/rig.h"

namespace smscope {

/// Their records take 32 bytes each, on the GPU and again on the host.
inline constexpr std::int64_t max_measured_blocks = 50'000'000;

/// Runs the scenario on the rig's device, whatever device it names.
Trace measure(Rig& rig, const Scenario& scenario, const RunOptions& options, const Progress& progress);

} // namespace smscope
