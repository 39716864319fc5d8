#include "gpu/cuda/launch/measure.h"

#include "core/base/note_codes.h"
#include "core/base/units.h"
#include "core/occupancy/smem_config.h"
#include "core/run/simulate/plan.h"
#include "core/scenario/resolve_launch.h"
#include "gpu/cuda/kernel_file/file_job.h"
#include "gpu/cuda/launch/probed_run.h"
#include "gpu/cuda/workloads/built_in.h"
#include "gpu/cuda/workloads/spin.h"

#include <algorithm>

namespace smscope {
namespace {

/// A cap on registers says nothing of whether a kernel fits, so that check waits for the real count.
Plan plan_on_gpu(const Scenario& scenario, const Device& device) {
    check_has_code(scenario);
    Scenario uncapped = scenario;
    for (Launch& launch : uncapped.launches) {
        launch.block.smem_config.reset();
        launch.block.regs = is_spin(launch) ? launch.block.regs : 1;
    }
    Plan plan = plan_scenario(uncapped, device, Source::measured, max_measured_blocks);
    plan.trace.scenario = scenario;
    for (size_t i = 0; i < plan.launches.size(); ++i) {
        plan.launches[i].block.regs = resolve_launch(scenario, i, device).block.regs;
    }
    return plan;
}

/// The shape that the compiled kernel really has. Fails if that cannot run.
void describe_kernel(Job& job, Launch resolved, const Device& device, LaunchTrace& launch) {
    const Kernel& probed = job.kernel(true);
    const KernelCall call = job.reset(Pass::timing);
    BlockShape& shape = resolved.block;
    shape.regs = probed.attribute(CU_FUNC_ATTRIBUTE_NUM_REGS);
    shape.smem_bytes = probed.attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) + call.dynamic_smem;
    shape.barriers = is_kernel_file(resolved) ? job.barriers() : shape.barriers;
    launch.cluster = resolved.cluster = call.cluster;
    check_launch_fits(resolved, device);
    launch.shape = shape;
    if (job.has_free_registers()) {
        launch.measurements.edit().local_bytes = probed.attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
        launch.measurements.edit().unprobed_regs = job.kernel(false).attribute(CU_FUNC_ATTRIBUTE_NUM_REGS);
    }
}

void note_probe_effect(const Architecture& arch, LaunchTrace& launch) {
    Measurements& measurements = launch.measurements.edit();
    if (!measurements.unprobed_regs) {
        return;
    }
    BlockShape unprobed = *launch.shape;
    unprobed.regs = *measurements.unprobed_regs;
    measurements.unprobed_blocks_per_sm = occupancy(arch, unprobed).blocks_per_sm;
    if (const int probed = occupancy(arch, *launch.shape).blocks_per_sm;
        probed != measurements.unprobed_blocks_per_sm) {
        launch.notes.push_back(
            {NoteCode::probe_changes_occupancy,
             {launch.shape->regs, unprobed.regs, probed, *measurements.unprobed_blocks_per_sm,
              std::max(unprobed.regs, least_register_cap)}});
    }
}

void note_what_cannot_be_set(const Gpu& gpu, const Launch& asked, LaunchTrace& launch) {
    if (launch.priority = gpu.usable_priority(asked.priority); launch.priority != asked.priority) {
        launch.notes.push_back({NoteCode::priority_changed, {asked.priority, launch.priority}});
    }
    if (asked.block.smem_config && asked.block.smem_config != launch.shape->smem_config) {
        launch.notes.push_back({NoteCode::smem_config_changed, {*launch.shape->smem_config}});
    }
}

void take_host_facts(const ProbedRun& run, const Architecture& arch, std::vector<LaunchTrace>& launches) {
    const auto& first = launches[run.issued.order.front()].blocks;
    const Ticks origin = first.empty() ? 0 : std::ranges::min(first, {}, &Block::start).start;
    for (size_t i = 0; i < launches.size(); ++i) {
        LaunchTrace& launch = launches[i];
        launch.issued = origin + run.issued.time_ns[i];
        if (!launch.blocks.empty()) {
            launch.issued =
                std::min(*launch.issued, std::ranges::min(launch.blocks, {}, &Block::start).start);
        }
        if (run.activity.empty()) {
            launch.shape->smem_config = predicted_smem_config(arch, *launch.shape);
        } else {
            launch.measurements.edit().cupti_ns = run.activity[i].duration_ns;
            launch.shape->smem_config = run.activity[i].smem_config;
        }
    }
}

} // namespace

Trace measure(Gpu& gpu, KernelCompiler& compiler, const Scenario& scenario, const RunOptions& options,
              const Progress& progress) {
    Plan plan = plan_on_gpu(scenario, gpu.device);
    Trace& trace = plan.trace;
    Jobs jobs;
    for (size_t i = 0; i < plan.launches.size(); ++i) {
        const Launch& launch = plan.launches[i];
        progress.step(-1, "Compiling");
        jobs.push_back(is_kernel_file(launch) ? make_file_job(gpu, compiler, scenario, i, options.reference)
                       : is_spin(launch)      ? make_spin_job(gpu, launch)
                                              : make_built_in_job(gpu, launch, i));
        describe_kernel(*jobs.back(), launch, gpu.device, trace.launches[i]);
    }

    const ProbedRun run = run_probed(gpu, plan.launches, jobs, progress);
    if (const double mhz = decode_records(run.records, run.clocks, options.keep_clocks, trace.launches);
        mhz > 0) {
        trace.devices.front().clock_mhz = mhz;
    }
    take_host_facts(run, gpu.device.arch, trace.launches);
    for (size_t i = 0; i < jobs.size(); ++i) {
        LaunchTrace& launch = trace.launches[i];
        jobs[i]->finish(launch);
        note_probe_effect(gpu.device.arch, launch);
        note_what_cannot_be_set(gpu, scenario.launches[i], launch);
        if (options.timing_repeats > 0) {
            time_alone(gpu, *jobs[i], options, launch.measurements.edit(), progress);
        }
    }
    if (const AgentComponent& cupti = start_cupti(); !cupti.found) {
        trace.notes.push_back({NoteCode::cupti_missing, {cupti.detail}});
    }
    normalize_times(trace);
    if (!options.keep_blocks) {
        drop_blocks(trace);
    }
    return std::move(trace);
}

} // namespace smscope
