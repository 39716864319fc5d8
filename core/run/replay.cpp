#include "core/run/replay.h"

#include "core/base/note_codes.h"
#include "core/run/simulate/plan.h"
#include "core/run/simulate/simulate.h"

#include <algorithm>
#include <cmath>

namespace smscope {
namespace {

void require_replayable(const Trace& trace) {
    if (trace.launches.empty() || trace.unit != TimeUnit::nanoseconds || records_are_warps(trace)) {
        fail(ErrorKind::bad_input, "Only a trace of blocks, timed in ns, can be predicted or replayed.");
    }
    for (const LaunchTrace& launch : trace.launches) {
        if (!launch.shape || (!launch.grid && launch.blocks.empty())) {
            fail(ErrorKind::bad_input,
                 "The shape of launch '{}' is unknown. Supply it with knobs or a scenario.", launch.name);
        }
        if (launch.device != trace.launches.front().device) {
            fail(ErrorKind::bad_input,
                 "The model covers one GPU at a time, and this trace has launches on several.");
        }
    }
}

/// In the order of the blocks' indices.
std::vector<Ticks> block_durations(const Trace& trace, const LaunchTrace& launch, const Progress& progress) {
    std::vector<Block> blocks =
        launch.blocks.empty() ? estimate_layout(trace, launch, progress) : launch.blocks;
    std::ranges::sort(blocks, {}, &Block::index);
    std::vector<Ticks> durations;
    durations.reserve(blocks.size());
    for (const Block& block : blocks) {
        durations.push_back(block.end - block.start);
    }
    return durations;
}

/// The compiler, not the knobs, decides a real kernel's registers and static shared memory.
void adopt_measured_resources(Plan& plan, const Trace& measured, const Scenario& changed) {
    for (size_t i = 0; measured.scenario && i < std::min(plan.launches.size(), measured.launches.size());
         ++i) {
        const Launch& before = measured.scenario->launches[i];
        const Launch& after = changed.launches[i];
        BlockShape& shape = *plan.trace.launches[i].shape;
        const BlockShape& ran = *measured.launches[i].shape;
        if (after.block.regs == before.block.regs && after.workload == before.workload) {
            shape.regs = ran.regs;
        }
        if (is_kernel_file(after) && after.block.smem_bytes == before.block.smem_bytes) {
            shape.smem_bytes = std::max(shape.smem_bytes, ran.smem_bytes);
        }
    }
}

} // namespace

Scenario scenario_of(const Trace& trace) {
    if (trace.scenario) {
        return *trace.scenario;
    }
    require_replayable(trace);
    const Device& device = trace.devices.at(static_cast<size_t>(trace.launches.front().device));
    Scenario scenario{.device = device.id.empty() ? device.arch.name : device.id,
                      .sm_count = device.sm_count};
    std::map<std::pair<int, std::int64_t>, int> streams;
    Ticks earliest = 0;
    for (const LaunchTrace& launch : trace.launches) {
        earliest = std::min(earliest, launch.issued.value_or(launch.time.start));
    }
    for (const LaunchTrace& launch : trace.launches) {
        Launch& added = scenario.launches.emplace_back(Launch{.name = launch.name,
                                                              .workload = Recorded{},
                                                              .block = *launch.shape,
                                                              .cluster = launch.cluster,
                                                              .priority = launch.priority});
        added.grid = launch.grid.value_or(Dim3{static_cast<std::uint32_t>(launch.blocks.size())});
        added.block.smem_config.reset();
        added.stream = streams.try_emplace({launch.process, launch.stream}, static_cast<int>(streams.size()))
                           .first->second;
        added.at_us = static_cast<double>(launch.issued.value_or(launch.time.start) - earliest) / 1000;
        double total = 0;
        for (const Block& block : launch.blocks) {
            total += static_cast<double>(block.end - block.start);
        }
        added.duration_us = (launch.blocks.empty() ? static_cast<double>(launch.time.length())
                                                   : total / static_cast<double>(launch.blocks.size())) /
                            1000;
    }
    return scenario;
}

Trace replay(const Trace& measured, const Scenario& changed, const Device& device, const Progress& progress) {
    require_replayable(measured);
    Plan plan = plan_scenario(changed, device, Source::estimated, max_scenario_blocks);
    adopt_measured_resources(plan, measured, changed);
    std::vector<std::vector<Ticks>> durations(plan.launches.size());
    for (size_t i = 0; i < std::min(durations.size(), measured.launches.size()); ++i) {
        durations[i] = block_durations(measured, measured.launches[i], progress);
    }
    const std::vector<Launch> launches = std::move(plan.launches);
    // Its scenario would not give this trace again, since the durations come from elsewhere.
    plan.trace.scenario.reset();
    const Device& measured_on = measured.devices.at(static_cast<size_t>(measured.launches.front().device));
    plan.trace.notes.push_back(
        {NoteCode::replayed, {std::string(to_string(source_of(measured))), measured_on.name}});
    const auto duration = [&](size_t launch, std::uint32_t block) {
        const auto& known = durations[launch];
        return known.empty() ? spin_duration_ns(launches[launch], block)
                             : static_cast<double>(known[block % known.size()]);
    };
    return simulate_plan(std::move(plan), duration, progress);
}

Prediction predict(const Trace& measured, const Progress& progress) {
    require_replayable(measured);
    const Scenario scenario = scenario_of(measured);
    const Device& device = measured.devices.at(static_cast<size_t>(measured.launches.front().device));
    const bool all_spin = is_all_spin(scenario);
    Prediction prediction{all_spin ? simulate(scenario, device, progress)
                                   : replay(measured, scenario, device, progress)};
    prediction.error = schedule_error(launch_times(prediction.trace), launch_times(measured));
    return prediction;
}

double schedule_error(const std::vector<TimeRange>& predicted, const std::vector<TimeRange>& measured) {
    Ticks miss = 0;
    Ticks length = 1;
    for (size_t i = 0; i < std::min(predicted.size(), measured.size()); ++i) {
        miss = std::max({miss, std::abs(predicted[i].start - measured[i].start),
                         std::abs(predicted[i].end - measured[i].end)});
        length = std::max(length, measured[i].end);
    }
    return static_cast<double>(miss) / static_cast<double>(length);
}

std::vector<TimeRange> launch_times(const Trace& trace) {
    std::vector<TimeRange> times;
    std::ranges::transform(trace.launches, std::back_inserter(times), &LaunchTrace::time);
    return times;
}

} // namespace smscope
