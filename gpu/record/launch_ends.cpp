#include "gpu/record/launch_ends.h"

#include <algorithm>

namespace smscope {
namespace {

/// The first starts of a process's launches, by what orders them: their stream, and a graph's branch.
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
    using Queue = std::tuple<std::int64_t, std::uint64_t, std::int32_t>;

    static Queue queue_of(const spool::Launch& launch) {
        return {launch.stream.id, launch.in_graph ? launch.call : 0, launch.place.branch};
    }

    std::vector<std::pair<Queue, Ticks>> starts_;
};

} // namespace

std::vector<std::optional<Ticks>> infer_launch_ends(const ProcessLog& log,
                                                    std::span<const LaunchTrace> launches) {
    const LaunchStarts starts(log, launches);
    std::vector<std::optional<Ticks>> ends(launches.size());
    for (size_t at = 0; at < launches.size(); ++at) {
        if (launches[at].detail != BlockDetail::ends_inferred) {
            continue;
        }
        // A graph has one marker, at its end.
        const spool::Launch& logged = log.launches[at];
        if (logged.in_graph) {
            ends[at] = starts.end_before_next(logged, launches[at].time.end);
        }
        if (const Ticks marker = log.fetched_for(logged)->end_marker_ns; !ends[at] && marker != 0) {
            ends[at] = marker;
        }
    }
    return ends;
}

} // namespace smscope
