#include "core/trace/reach.h"

#include "core/base/math.h"
#include "core/trace/launch_stats.h"

#include <algorithm>

namespace smscope {
namespace {

/// The driver's figure is the card's own, so it comes before the groups, which may be another card's.
std::int64_t clusters_at_once(const Device& device, const LaunchTrace& launch, const Reach& unclustered) {
    const std::int64_t size = launch.cluster.count();
    const std::int64_t most = unclustered.slots / size;
    if (launch.max_clusters > 0) {
        return std::min<std::int64_t>(most, *launch.max_clusters);
    }
    std::int64_t in_groups = 0;
    for (const std::vector<int>& group : device.cluster_groups) {
        in_groups += std::ssize(group) >= size ? std::ssize(group) * unclustered.blocks_per_sm / size : 0;
    }
    return in_groups > 0 ? std::min(most, in_groups) : most;
}

} // namespace

std::optional<Reach> reach_of(const Device& device, const LaunchTrace& launch, int blocks_per_sm) {
    const int sms = std::min(device.sm_count, launch.sms_available.value_or(device.sm_count));
    if (sms < 1 || blocks_per_sm < 1) {
        return {};
    }
    Reach reach{.sms = sms, .blocks_per_sm = blocks_per_sm, .slots = std::int64_t{sms} * blocks_per_sm};
    if (const std::int64_t size = launch.cluster.count(); size > 1 && size <= sms) {
        reach.slots = clusters_at_once(device, launch, reach) * size;
        reach.sms = static_cast<int>(std::max(size, ceil_div<std::int64_t>(reach.slots, blocks_per_sm)));
    }
    return reach;
}

std::optional<Reach> reach_of(const Trace& trace, const LaunchTrace& launch) {
    const auto theory = theory_of(trace, launch);
    return reach_of(trace.devices.at(static_cast<size_t>(launch.device)), launch,
                    theory ? theory->blocks_per_sm : 0);
}

} // namespace smscope
