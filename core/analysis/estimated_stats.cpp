#include "core/analysis/estimated_stats.h"

#include <algorithm>

namespace smscope {
namespace {

/// A launch known only by its span and shape, taken as waves of equal blocks.
struct WaveModel {
    std::int64_t blocks = 0;
    std::int64_t slots = 0;     ///< Blocks that the GPU holds at once.
    std::int64_t waves = 0;     ///< Rounded up.
    std::int64_t last_wave = 0; ///< Blocks in the last wave.
    int sms = 0;                ///< That its blocks or clusters can reach.
    double block_time = 0;
};

int sms_that_take_clusters(const Device& device, std::int64_t cluster) {
    int sms = 0;
    for (const std::vector<int>& group : device.cluster_groups) {
        sms += std::ssize(group) >= cluster ? static_cast<int>(group.size()) : 0;
    }
    return sms > 0 ? sms : device.sm_count;
}

std::optional<WaveModel> wave_model_of(const Device& device, const LaunchTrace& launch,
                                       const std::optional<Occupancy>& theory) {
    if (launch.detail != BlockDetail::on_demand || !launch.grid || launch.grid->count() < 1 || !theory ||
        theory->blocks_per_sm < 1 || device.sm_count < 1) {
        return {};
    }
    WaveModel model{.blocks = launch.grid->count(),
                    .sms = sms_that_take_clusters(device, launch.cluster.count())};
    model.slots = std::int64_t{model.sms} * theory->blocks_per_sm;
    model.waves = (model.blocks - 1) / model.slots + 1;
    model.last_wave = model.blocks - (model.waves - 1) * model.slots;
    model.block_time = static_cast<double>(launch.time.length()) / static_cast<double>(model.waves);
    return model;
}

} // namespace

LaunchStats estimated_stats(const Trace& trace, const LaunchTrace& launch) {
    LaunchStats stats = launch_stats(trace, launch);
    const Device& device = trace.devices.at(static_cast<size_t>(launch.device));
    const auto model = wave_model_of(device, launch, stats.theory);
    if (!model || !launch.blocks.empty()) {
        return stats;
    }
    const auto sms_for = [&](std::int64_t blocks) {
        return static_cast<int>(std::min<std::int64_t>(blocks, model->sms));
    };
    stats.sms_used = sms_for(model->blocks);
    stats.peak_blocks_per_sm = static_cast<int>((std::min(model->blocks, model->slots) - 1) / model->sms + 1);
    stats.block_time = model->block_time * static_cast<double>(model->blocks);
    stats.sm_busy_time =
        model->block_time * (static_cast<double>(model->waves - 1) * model->sms + sms_for(model->last_wave));
    if (launch.time.length() > 0) {
        const double share_of_sm = double(stats.theory->warps_per_block) / stats.theory->max_warps;
        stats.active_occupancy = *stats.block_time * share_of_sm / *stats.sm_busy_time;
        stats.achieved_occupancy =
            *stats.block_time * share_of_sm / (static_cast<double>(launch.time.length()) * device.sm_count);
    }
    return stats;
}

} // namespace smscope
