#include "core/trace/launch_stats.h"

#include "core/occupancy/clusters.h"
#include "core/occupancy/smem_config.h"
#include "core/trace/reach.h"

#include <algorithm>

namespace smscope {
namespace {

struct SmEvents {
    std::vector<Ticks> starts;
    std::vector<Ticks> ends;
};

struct SmResidency {
    int peak = 0;
    double busy = 0;
};

/// Walks the starts in order, counting the ends that came before each.
SmResidency residency_of(SmEvents& events) {
    for (auto* times : {&events.starts, &events.ends}) {
        if (!std::ranges::is_sorted(*times)) {
            std::ranges::sort(*times);
        }
    }
    SmResidency residency;
    size_t ended = 0;
    Ticks covered_until = INT64_MIN;
    for (size_t i = 0; i < events.starts.size(); ++i) {
        while (ended < i && events.ends[ended] <= events.starts[i]) {
            ++ended;
        }
        residency.peak = std::max(residency.peak, static_cast<int>(i + 1 - ended));
        // Pairing the nth start with the nth end covers the same time as the real blocks do.
        residency.busy += static_cast<double>(events.ends[i] - std::max(events.starts[i], covered_until));
        covered_until = events.ends[i];
    }
    return residency;
}

void add_residency(LaunchStats& stats, std::span<const Block> blocks) {
    std::vector<SmEvents> sms(size_t{std::ranges::max(blocks, {}, &Block::sm).sm} + 1);
    stats.block_time = 0;
    stats.sm_busy_time = 0;
    stats.sms_used = 0;
    stats.peak_blocks_per_sm = 0;
    for (const Block& block : blocks) {
        sms[block.sm].starts.push_back(block.start);
        sms[block.sm].ends.push_back(block.end);
        *stats.block_time += static_cast<double>(block.end - block.start);
    }
    for (SmEvents& events : sms) {
        const SmResidency residency = residency_of(events);
        *stats.sms_used += events.starts.empty() ? 0 : 1;
        *stats.sm_busy_time += residency.busy;
        stats.peak_blocks_per_sm = std::max(*stats.peak_blocks_per_sm, residency.peak);
    }
}

} // namespace

std::optional<Occupancy> theory_of(const Trace& trace, const LaunchTrace& launch) {
    const Architecture& arch = trace.devices.at(static_cast<size_t>(launch.device)).arch;
    if (!launch.shape || !arch.known()) {
        return std::nullopt;
    }
    return launch.cluster.count() > 1
               ? predicted_occupancy(architecture_for_cluster(arch, launch.cluster), *launch.shape)
               : predicted_occupancy(arch, *launch.shape);
}

std::optional<Occupancy> explained_theory_of(const Trace& trace, const LaunchTrace& launch) {
    const Architecture& arch = trace.devices.at(static_cast<size_t>(launch.device)).arch;
    if (!launch.shape || !arch.known()) {
        return std::nullopt;
    }
    BlockShape asked = *launch.shape;
    asked.smem_config.reset();
    return explained_occupancy(architecture_for_cluster(arch, launch.cluster), *launch.shape, asked);
}

LaunchStats launch_stats(const Trace& trace, const LaunchTrace& launch, std::span<const Block> blocks) {
    const Device& device = trace.devices.at(static_cast<size_t>(launch.device));
    LaunchStats stats{.theory = theory_of(trace, launch)};
    if (!blocks.empty()) {
        stats.blocks = std::ssize(blocks) + launch.dropped_blocks;
        add_residency(stats, blocks);
    } else if (launch.grid) {
        stats.blocks = launch.grid->count();
    }
    const auto reach = reach_of(device, launch, stats.theory ? stats.theory->blocks_per_sm : 0);
    if (stats.blocks && reach && !records_are_warps(trace)) {
        stats.waves = static_cast<double>(*stats.blocks) / static_cast<double>(reach->slots);
    }

    std::optional<double> share_of_sm;
    if (records_are_warps(trace) && device.arch.known()) {
        share_of_sm = 1.0 / device.arch.max_warps;
    } else if (stats.theory) {
        share_of_sm = double(stats.theory->warps_per_block) / stats.theory->max_warps;
    }
    if (share_of_sm && stats.sm_busy_time > 0) {
        stats.active_occupancy = *stats.block_time * *share_of_sm / *stats.sm_busy_time;
        if (device.sm_count > 0 && launch.time.length() > 0) {
            stats.achieved_occupancy = *stats.block_time * *share_of_sm /
                                       (static_cast<double>(launch.time.length()) * device.sm_count);
        }
    }
    return stats;
}

} // namespace smscope
