#include "gpu/cuda/backend/survey.h"

#include "core/base/error.h"
#include "gpu/cuda/launch/probed_run.h"
#include "gpu/cuda/probe/topology.h"
#include "gpu/cuda/workloads/built_in.h"
#include "gpu/cuda/workloads/spin.h"

namespace smscope {
namespace {

/// One block on an SM at a time, of uneven lengths so that clusters form anew as SMs fall free.
ProbedRun spin_everywhere(Gpu& gpu, std::uint32_t waves, std::uint32_t cluster) {
    const Launch launch{
        .grid = Dim3{waves * cluster * static_cast<std::uint32_t>(gpu.device.sm_count)},
        .block = {.threads = {32}, .regs = 32, .smem_bytes = gpu.device.arch.max_smem_per_block},
        .cluster = {cluster},
        .duration_us = 5,
        .jitter_us = 10};
    std::vector<LaunchJob> launches;
    launches.push_back({launch, make_spin_job(gpu, launch)});
    run_probed(gpu, launches, Pass::warm_up);
    const Issued issued = run_probed(gpu, launches, Pass::measured);
    return download_records(gpu, launches, issued);
}

/// Under MPS or MIG a process may not reach every SM, and a map with holes would mislead.
SmGroups if_complete(SmGroups groups, int sm_count) {
    std::ptrdiff_t sms = 0;
    for (const auto& group : groups) {
        sms += std::ssize(group);
    }
    return sms == sm_count ? std::move(groups) : SmGroups{};
}

} // namespace

void survey(Gpu& gpu) {
    Device& device = gpu.device;
    gpu.timer_step_ns = measure_timer_step(gpu);
    const ProbedRun run = spin_everywhere(gpu, 4, 1);
    device.gpcs = if_complete(gpcs_from_clocks(run.records, run.clocks), device.sm_count);
    SmGroups groups;
    for (const std::uint32_t cluster : {2U, 3U, 4U}) {
        try {
            if (static_cast<int>(cluster) <= device.arch.max_cluster) {
                join_cluster_groups(groups, spin_everywhere(gpu, 8, cluster).records, cluster);
            }
        } catch (const Error& error) {
            // A small share of a GPU may have no room for the larger clusters.
            if (error.kind() != ErrorKind::does_not_fit) {
                throw;
            }
        }
    }
    device.cluster_groups = if_complete(std::move(groups), device.sm_count);
    device.source = "Reported by the driver; groups of SMs measured";
}

} // namespace smscope
