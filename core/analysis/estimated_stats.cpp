#include "core/analysis/estimated_stats.h"

#include "core/trace/layout.h"

namespace smscope {

LaunchStats estimated_stats(const Trace& trace, const LaunchTrace& launch) {
    LaunchStats stats = launch_stats(trace, launch);
    if (launch.detail != BlockDetail::on_demand || !launch.blocks.empty() || !launch.grid ||
        launch.grid->count() < 1 || !stats.theory) {
        return stats;
    }
    const Device& device = trace.devices.at(static_cast<size_t>(launch.device));
    const auto reach = reach_of(device, launch, stats.theory->blocks_per_sm);
    if (!reach) {
        return stats;
    }
    const LayoutFigures layout = layout_figures(launch, *reach);
    stats.sms_used = layout.sms_used;
    stats.peak_blocks_per_sm = layout.peak_blocks_per_sm;
    stats.block_time = layout.block_time;
    stats.sm_busy_time = layout.sm_busy_time;
    if (layout.sm_busy_time > 0) {
        const double share_of_sm = double(stats.theory->warps_per_block) / stats.theory->max_warps;
        stats.active_occupancy = layout.block_time * share_of_sm / layout.sm_busy_time;
        stats.achieved_occupancy =
            layout.block_time * share_of_sm / (static_cast<double>(launch.time.length()) * device.sm_count);
    }
    return stats;
}

} // namespace smscope
