#pragma once

#include "gpu/cuda/kernel_file/compile.h"
#include "gpu/cuda/launch/job.h"

namespace smscope {

/// The launch of a .cu or .ptx file. Its marked outputs are compared with those of the same launch of
/// `reference` or, without one, of its own setting; either runs without the probe.
std::unique_ptr<Job> make_file_job(Gpu& gpu, KernelCompiler& compiler, const Scenario& scenario,
                                   size_t launch, const std::optional<Scenario>& reference);

} // namespace smscope
