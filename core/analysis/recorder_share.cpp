// What the recorder adds on the host delays every later launch, but shows only once the GPU runs out of work.
// So it is counted up, and charged to the next gap in which the GPU waited for the host.

#include "core/analysis/recorder_share.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace smscope {
namespace {

/// The cost is calibrated in a tight loop. In a real program caches are cold, and a launch costs this many
/// times as much: see docs/performance.md.
constexpr double cold_cache_margin = 5;

} // namespace

void mark_recorder_share(const Trace& trace, const RecorderCost& cost, GpuUse::OneDevice& device) {
    auto next_launch = device.launches.begin();
    auto next_pause = cost.pauses.begin();
    std::optional<Ticks> last_issue;
    double host_delay = 0;
    for (Stretch& gap : device.stretches) {
        if (gap.running > 0) {
            continue;
        }
        // Up to the launch that ends the gap. A graph's kernels share one call.
        for (;
             next_launch != device.launches.end() && trace.launches[*next_launch].time.start <= gap.time.end;
             ++next_launch) {
            const std::optional<Ticks> issue = trace.launches[*next_launch].issued;
            host_delay +=
                std::exchange(last_issue, issue) != issue ? cold_cache_margin * cost.host_ns_per_launch : 0;
        }
        const Ticks issued = last_issue.value_or(gap.time.start);
        for (; next_pause != cost.pauses.end() && next_pause->start <= issued; ++next_pause) {
            host_delay += static_cast<double>(next_pause->length());
        }

        double share = cold_cache_margin * cost.gpu_ns_per_launch;
        // A call that launches a graph may itself be a pause, and the GPU then waits for the rest of it.
        if (next_pause != cost.pauses.begin() && (next_pause - 1)->end > issued) {
            share += static_cast<double>(
                std::max<Ticks>(0, (next_pause - 1)->end - std::max(issued, gap.time.start)));
        }
        if (const Ticks late = issued - gap.time.start; late > 0) {
            share += std::min(std::exchange(host_delay, 0), static_cast<double>(late));
        }
        gap.recorders = std::llround(std::min(share, static_cast<double>(gap.time.length())));
    }
}

} // namespace smscope
