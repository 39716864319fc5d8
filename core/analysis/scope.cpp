#include "core/analysis/scope.h"

#include "core/trace/covering.h"

#include <algorithm>

namespace smscope {

std::vector<LaunchIndex> launches_in(const Trace& trace, const Scope& scope) {
    std::vector<LaunchIndex> launches;
    for (LaunchIndex index = 0; index < trace.launches.size(); ++index) {
        if (scope.has(trace.launches[index])) {
            launches.push_back(index);
        }
    }
    return launches;
}

TimeRange time_of(const Trace& trace, const Scope& scope) {
    if (scope.time) {
        return *scope.time;
    }
    std::optional<TimeRange> time;
    for (const LaunchTrace& launch : trace.launches) {
        if (scope.has(launch)) {
            time = covering(time.value_or(launch.time), launch.time);
        }
    }
    return time.value_or(TimeRange{});
}

TimeRange overlap_of(TimeRange a, TimeRange b) {
    const Ticks start = std::max(a.start, b.start);
    return {start, std::max(start, std::min(a.end, b.end))};
}

} // namespace smscope
