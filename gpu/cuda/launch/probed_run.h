#pragma once

#include "gpu/cuda/launch/job.h"
#include "gpu/cuda/probe/records.h"

namespace smscope {

struct LaunchJob {
    Launch resolved;
    std::unique_ptr<Job> job;
};

/// Runs the launches together with the probe, whose records stay on the GPU.
Issued run_probed(Gpu& gpu, const std::vector<LaunchJob>& launches, Pass pass);
void run_job_alone(Gpu& gpu, Job& job, Pass pass, Probing probing);

struct ProbedRun {
    std::vector<ProbeRecord> records; ///< One for each block, launch after launch.
    RunClocks clocks;
};

/// Fetches what the run_probed() that gave `issued` left on the GPU.
ProbedRun download_records(Gpu& gpu, const std::vector<LaunchJob>& launches, const Issued& issued);

} // namespace smscope
