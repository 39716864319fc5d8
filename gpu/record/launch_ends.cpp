#include "gpu/record/launch_ends.h"

#include <algorithm>

namespace smscope {
namespace {

/// The first starts of a process's launches, by what orders them: their graph's call, or else their stream.
class LaunchStarts {
public:
    LaunchStarts(const ProcessLog& log, std::span<const LaunchTrace> launches) {
        for (size_t at = 0; at < launches.size(); ++at) {
            if (!launches[at].blocks.empty()) {
                starts_.emplace_back(queue_of(log.launches[at]), launches[at].time.start);
            }
        }
        std::ranges::sort(starts_);
    }

    /// The latest that a launch can have ended, if another one followed it.
    [[nodiscard]] std::optional<Ticks> end_before_next(const spool::Launch& launch, Ticks last_start) const {
        constexpr Ticks least_gap_ns = 1'000;
        const auto next = std::ranges::upper_bound(starts_, std::pair(queue_of(launch), last_start));
        if (next == starts_.end() || next->first != queue_of(launch)) {
            return std::nullopt;
        }
        return next->second - std::min(least_gap_ns, (next->second - last_start) / 2);
    }

private:
    using Queue = std::pair<std::int64_t, std::uint64_t>;

    static Queue queue_of(const spool::Launch& launch) {
        return {launch.stream, launch.in_graph ? launch.call : 0};
    }

    std::vector<std::pair<Queue, Ticks>> starts_;
};

} // namespace

std::vector<std::optional<Ticks>> infer_launch_ends(const ProcessLog& log,
                                                    std::span<const LaunchTrace> launches) {
    const LaunchStarts starts(log, launches);
    // From the last block's start to the marker, in the latest marked launch of each kernel and grid.
    std::map<std::pair<std::uint32_t, std::int64_t>, Ticks> drains;
    std::vector<std::optional<Ticks>> ends(launches.size());
    for (size_t at = 0; at < launches.size(); ++at) {
        if (launches[at].detail != BlockDetail::ends_inferred) {
            continue;
        }
        const spool::Launch& logged = log.launches[at];
        const Ticks last_start = launches[at].time.end;
        const Ticks marker = log.drained.at(logged.id).marker_ns;
        const auto bound = starts.end_before_next(logged, last_start);
        const std::pair kernel(logged.name, logged.grid.count());
        if (logged.in_graph && bound) {
            // A graph has one marker, at its end.
            ends[at] = bound;
        } else if (marker != 0) {
            ends[at] = marker;
            if (!logged.in_graph && logged.hooks == spool::Hooks::starts) {
                drains[kernel] = marker - last_start;
            }
        } else if (const auto drain = drains.find(kernel); drain != drains.end()) {
            ends[at] = std::min(last_start + drain->second, bound.value_or(INT64_MAX));
        }
    }
    return ends;
}

} // namespace smscope
