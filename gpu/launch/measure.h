#pragma once

#include "core/simulate/runner.h"
#include "gpu/kernel_file/compile.h"
#include "gpu/launch/gpu.h"

namespace smscope {

/// Their records take 32 bytes each, on the GPU and again on the host.
inline constexpr std::int64_t max_measured_blocks = 50'000'000;

/// Runs the scenario on this GPU, whatever device it names.
Trace measure(Gpu& gpu, KernelCompiler& compiler, const Scenario& scenario, const RunOptions& options,
              const Progress& progress);

} // namespace smscope
