#include "gpu/cuda/launch/probed_run.h"

#include "gpu/cuda/launch/issue.h"

#include <bit>

namespace smscope {
namespace {

/// In powers of two, so that dragging the grid's knob seldom allocates.
const DeviceBuffer& records_buffer(Gpu& gpu, size_t blocks) {
    return gpu.buffer("records", std::bit_ceil(blocks) * sizeof(ProbeRecord));
}

void hand_records_to(Kernel& kernel, KernelCall& call, CUdeviceptr records) {
    call.args.push_back(bytes_of(records));
    if (const CUdeviceptr global = kernel.variable(records_global); global != 0) {
        check_cuda(cuda().cuMemcpyHtoD(global, &records, sizeof records), "setting up the probe");
    }
}

size_t block_count_of(const std::vector<LaunchJob>& launches) {
    size_t blocks = 0;
    for (const LaunchJob& launch : launches) {
        blocks += static_cast<size_t>(launch.resolved.grid->count());
    }
    return blocks;
}

} // namespace

Issued run_probed(Gpu& gpu, const std::vector<LaunchJob>& launches, Pass pass) {
    const DeviceBuffer& records = records_buffer(gpu, block_count_of(launches));
    CUdeviceptr next_records = records.address();
    std::vector<Issue> issues;
    for (const auto& [launch, job] : launches) {
        Issue issue{.kernel = &job->kernel(Probing::with_probe),
                    .call = job->call(pass),
                    .stream = launch.stream,
                    .priority = launch.priority,
                    .at_ns = pass == Pass::measured ? launch.at_us * 1000 : 0};
        job->reset(pass);
        hand_records_to(*issue.kernel, issue.call, next_records);
        next_records += static_cast<size_t>(launch.grid->count()) * sizeof(ProbeRecord);
        issues.push_back(std::move(issue));
    }
    records.zero();
    return issue_launches(gpu, issues);
}

void run_job_alone(Gpu& gpu, Job& job, Pass pass, Probing probing) {
    Issue issue{.kernel = &job.kernel(probing), .call = job.call(pass)};
    job.reset(pass);
    if (probing == Probing::with_probe) {
        const DeviceBuffer& records = records_buffer(gpu, static_cast<size_t>(issue.call.grid.count()));
        hand_records_to(*issue.kernel, issue.call, records.address());
    }
    issue_launches(gpu, {issue});
}

ProbedRun download_records(Gpu& gpu, const std::vector<LaunchJob>& launches, const Issued& issued) {
    const size_t blocks = block_count_of(launches);
    ProbedRun run{.records = std::vector<ProbeRecord>(blocks),
                  .clocks = {gpu.timer_step_ns, gpu.device.clock_mhz, issued.elapsed_ns}};
    records_buffer(gpu, blocks).download(run.records.data(), blocks * sizeof(ProbeRecord));
    return run;
}

} // namespace smscope
