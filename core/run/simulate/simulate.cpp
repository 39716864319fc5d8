#include "core/run/simulate/simulate.h"

#include "core/base/math.h"
#include "core/base/note_codes.h"
#include "core/base/units.h"
#include "core/occupancy/smem_config.h"
#include "core/run/simulate/plan.h"
#include "core/trace/layout.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace smscope {
namespace {

bool exited_warps_make_room(const Architecture& arch, BlockShape shape) {
    const int whole = occupancy(arch, shape).blocks_per_sm;
    shape.threads = {1};
    return occupancy(arch, shape).blocks_per_sm > whole;
}

std::optional<Reach> reach_to_lay_out(const Trace& trace, const LaunchTrace& launch) {
    const bool has_grid =
        launch.grid && launch.grid->count() >= 1 && launch.grid->count() <= max_scenario_blocks;
    return has_grid ? reach_of(trace, launch) : std::nullopt;
}

/// The model's schedule of the launch alone, stretched to its measured span. Unlike those of its layout,
/// these blocks leave the scheduler its own time, which a replay adds again.
std::vector<Block> schedule_to_fit_span(const Trace& trace, const LaunchTrace& launch,
                                        const Progress& progress) {
    const auto reach = reach_to_lay_out(trace, launch);
    if (!reach) {
        return {};
    }
    const Device& device = trace.devices.at(static_cast<size_t>(launch.device));
    const auto span = static_cast<double>(launch.time.length());
    const auto waves = static_cast<double>(ceil_div(launch.grid->count(), reach->slots));
    const double duration =
        std::max((span - (waves - 1) * device.scheduling.refill_ns) / waves, span / waves / 2);

    const Dim3 cluster = launch.cluster;
    const bool whole_clusters =
        cluster.count() >= 1 && cluster.count() <= std::min(device.arch.max_cluster, device.sm_count) &&
        launch.grid->x % cluster.x == 0 && launch.grid->y % cluster.y == 0 && launch.grid->z % cluster.z == 0;
    std::vector<LaunchTrace> alone{{.name = launch.name,
                                    .grid = launch.grid,
                                    .shape = launch.shape,
                                    .cluster = whole_clusters ? cluster : Dim3{}}};
    schedule_blocks(device, alone, [&](size_t, std::uint32_t) { return duration; }, progress.quiet());

    std::vector<Block>& blocks = alone.front().blocks;
    const double stretch = span / static_cast<double>(std::max<Ticks>(1, blocks.back().end));
    for (Block& block : blocks) {
        block.start = std::llround(static_cast<double>(block.start) * stretch);
        block.end = std::llround(static_cast<double>(block.end) * stretch);
    }
    return std::move(blocks);
}

/// Streams beyond the GPU's hardware queues share one, and then wait for each other.
void note_shared_queues(Trace& trace) {
    const bool is_amd = trace.devices.front().arch.vendor == Vendor::amd;
    const int queues = is_amd ? 4 : 8;
    std::set<std::int64_t> streams;
    for (const LaunchTrace& launch : trace.launches) {
        streams.insert(launch.stream);
    }
    if (std::ssize(streams) > queues) {
        const char* variable = is_amd ? "GPU_MAX_HW_QUEUES" : "CUDA_DEVICE_MAX_CONNECTIONS";
        trace.notes.push_back({NoteCode::hardware_queues_shared, {std::ssize(streams), queues, variable}});
    }
}

} // namespace

Trace simulate_plan(Plan plan, const BlockDuration& duration, const Progress& progress) {
    Trace& trace = plan.trace;
    Device& device = trace.devices.front();
    device.gpu_index.reset();
    schedule_blocks(device, trace.launches, duration, progress);
    for (LaunchTrace& launch : trace.launches) {
        launch.shape->smem_config = predicted_smem_config(device.arch, *launch.shape);
    }
    if (!device.scheduling.checked) {
        trace.notes.push_back({NoteCode::scheduling_unchecked, {device.name}});
    }
    if (device.cluster_groups.empty() && std::ranges::any_of(trace.launches, [](const LaunchTrace& launch) {
            return launch.cluster.count() > 1;
        })) {
        trace.notes.push_back({NoteCode::cluster_groups_assumed});
    }
    note_shared_queues(trace);
    normalize_times(trace);
    return std::move(trace);
}

Trace simulate(const Scenario& scenario, const Device& device, const Progress& progress) {
    Plan plan = plan_scenario(scenario, device, Source::simulated, max_scenario_blocks);
    const std::vector<Launch> launches = std::move(plan.launches);
    for (size_t i = 0; i < launches.size(); ++i) {
        if (launches[i].early_exit && exited_warps_make_room(device.arch, launches[i].block)) {
            plan.trace.launches[i].notes.push_back({NoteCode::early_exit_not_modelled});
        }
        if (!is_spin(launches[i])) {
            plan.trace.launches[i].notes.push_back(
                {NoteCode::block_time_is_a_knob, {launches[i].duration_us * 1000}});
        }
    }
    const auto duration = [&](size_t index, std::uint32_t block) {
        // A recorded block time was measured, and so already has the overhead in it.
        const double overhead_ns = is_recorded(launches[index]) ? 0 : device.scheduling.block_overhead_ns;
        return spin_duration_ns(launches[index], block) + overhead_ns;
    };
    return simulate_plan(std::move(plan), duration, progress);
}

Trace simulate(const Scenario& scenario, const Progress& progress) {
    return simulate(scenario, device_of(scenario), progress);
}

std::vector<Block> estimate_layout(const Trace& trace, const LaunchTrace& launch, const Progress& progress) {
    const auto reach = reach_to_lay_out(trace, launch);
    return reach ? layout_blocks(launch, *reach, progress) : std::vector<Block>{};
}

std::vector<Ticks> block_durations(const Trace& trace, const LaunchTrace& launch, const Progress& progress) {
    std::vector<Block> blocks =
        launch.blocks.empty() ? schedule_to_fit_span(trace, launch, progress) : launch.blocks;
    std::ranges::sort(blocks, {}, &Block::index);
    std::vector<Ticks> durations;
    durations.reserve(blocks.size());
    for (const Block& block : blocks) {
        durations.push_back(block.end - block.start);
    }
    return durations;
}

} // namespace smscope
