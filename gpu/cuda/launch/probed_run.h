#pragma once

#include "core/base/progress.h"
#include "gpu/cuda/driver/activity.h"
#include "gpu/cuda/launch/issue.h"
#include "gpu/cuda/probe/records.h"

namespace smscope {

using Jobs = std::vector<std::unique_ptr<Job>>;

struct ProbedRun {
    std::vector<ProbeRecord> records; ///< One for each block, launch after launch.
    RunClocks clocks;
    Issued issued;
    std::vector<KernelActivity> activity; ///< By launch; empty without CUPTI.
};

/// Warms up, then runs the resolved launches together with the probe. `jobs` is parallel to `launches`.
ProbedRun run_probed(Gpu& gpu, const std::vector<Launch>& launches, const Jobs& jobs,
                     const Progress& progress);

/// Times one launch by itself without the probe and, for callers that want its blocks, also with it, in turns
/// so that drift hits both alike. Without CUPTI there is no clock for an unprobed kernel, and nothing is set.
void time_alone(Gpu& gpu, Job& job, const RunOptions& options, Measurements& measurements,
                const Progress& progress);

} // namespace smscope
