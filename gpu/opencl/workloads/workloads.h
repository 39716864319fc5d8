#pragma once

#include "gpu/opencl/launch/job.h"

namespace smscope::opencl {

/// These two are to follow a prelude.
std::string spin_source(int regs);
std::string built_in_source(const std::string& workload);

std::unique_ptr<Job> make_spin_job(OpenedDevice& opened, const Launch& resolved);
/// The workload must have an OpenCL version. `index` keeps the launch's outputs apart from the others'.
std::unique_ptr<Job> make_built_in_job(OpenedDevice& opened, const Launch& resolved, size_t index);

} // namespace smscope::opencl
