#include "gpu/cuda/launch/probed_run.h"

#include <algorithm>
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

Ticks median_of(std::vector<Ticks> samples) {
    std::ranges::sort(samples);
    return (samples[samples.size() / 2] + samples[(samples.size() - 1) / 2]) / 2;
}

} // namespace

ProbedRun run_probed(Gpu& gpu, const std::vector<Launch>& launches, const Jobs& jobs,
                     const Progress& progress) {
    size_t blocks = 0;
    for (const Launch& launch : launches) {
        blocks += static_cast<size_t>(launch.grid->count());
    }
    const DeviceBuffer& records = records_buffer(gpu, blocks);
    ProbedRun run;
    for (const Pass pass : {Pass::warm_up, Pass::measured}) {
        progress.step(-1, "Running");
        std::vector<Issue> issues;
        CUdeviceptr own_records = records.address();
        for (size_t i = 0; i < launches.size(); ++i) {
            const Launch& launch = launches[i];
            Issue& issue =
                issues.emplace_back(Issue{&jobs[i]->kernel(true), jobs[i]->reset(pass), launch.stream,
                                          launch.priority, pass == Pass::measured ? launch.at_us * 1000 : 0});
            hand_records_to(*issue.kernel, issue.call, own_records);
            own_records += static_cast<size_t>(launch.grid->count()) * sizeof(ProbeRecord);
        }
        records.zero();
        run.issued = issue_launches(gpu, issues);
    }
    run.clocks = {gpu.timer_step_ns, gpu.device.clock_mhz, run.issued.elapsed_ns};
    run.records.resize(blocks);
    records.download(run.records.data(), blocks * sizeof(ProbeRecord));

    // The measured launches are the last that this process made.
    if (const auto activity = take_kernel_activity(); activity.size() >= 2 * launches.size()) {
        run.activity.resize(launches.size());
        for (size_t turn = 0; turn < launches.size(); ++turn) {
            run.activity[run.issued.order[turn]] = activity[activity.size() - launches.size() + turn];
        }
    }
    return run;
}

void time_alone(Gpu& gpu, Job& job, const RunOptions& options, Measurements& measurements,
                const Progress& progress) {
    const std::vector<bool> turns = options.keep_blocks ? std::vector{true, false} : std::vector{false};
    // The first round warms up the unprobed kernel.
    for (int round = 0; round <= options.timing_repeats; ++round) {
        progress.step(static_cast<double>(round) / (options.timing_repeats + 1), "Timing");
        for (const bool probed : turns) {
            Issue issue{&job.kernel(probed), job.reset(round == 0 ? Pass::warm_up : Pass::timing)};
            if (probed) {
                const DeviceBuffer& records =
                    records_buffer(gpu, static_cast<size_t>(issue.call.grid.count()));
                hand_records_to(*issue.kernel, issue.call, records.address());
            }
            issue_launches(gpu, {issue});
        }
    }
    const auto activity = take_kernel_activity();
    const size_t timed = turns.size() * static_cast<size_t>(options.timing_repeats);
    if (activity.size() < timed) {
        return;
    }
    std::vector<Ticks> probed;
    for (size_t i = 0; i < timed; ++i) {
        (turns[i % turns.size()] ? probed : measurements.unprobed_samples_ns)
            .push_back(activity[activity.size() - timed + i].duration_ns);
    }
    measurements.unprobed_ns = median_of(measurements.unprobed_samples_ns);
    if (!probed.empty()) {
        measurements.probed_ns = median_of(probed);
    }
}

} // namespace smscope
