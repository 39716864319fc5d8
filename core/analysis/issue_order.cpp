#include "core/analysis/issue_order.h"

#include "core/trace/covering.h"

#include <algorithm>

namespace smscope {

IssueOrder::IssueOrder(const Trace& trace, int process, std::optional<int> device) : trace_(trace) {
    for (LaunchIndex index = 0; index < trace.launches.size(); ++index) {
        const LaunchTrace& launch = trace.launches[index];
        if (launch.process == process && device.value_or(launch.device) == launch.device) {
            launches_.push_back(index);
        }
    }
    const auto issue_of = [&](LaunchIndex index) {
        // A launch is issued as its call ends, which may be just as the range around it does.
        const LaunchTrace& launch = trace.launches[index];
        return launch.call != no_call && launch.issued ? *launch.issued - 1
                                                       : launch.issued.value_or(launch.time.start);
    };
    if (!std::ranges::is_sorted(launches_, {}, issue_of)) {
        std::ranges::stable_sort(launches_, {}, issue_of);
    }
    Ticks latest = INT64_MIN;
    for (const LaunchIndex index : launches_) {
        latest = std::max(latest, trace.launches[index].time.end);
        issued_.push_back(issue_of(index));
        latest_end_.push_back(latest);
    }
}

IssueOrder::Part IssueOrder::issued_in(TimeRange host) const {
    const auto count_before = [&](Ticks time) {
        return static_cast<size_t>(std::ranges::lower_bound(issued_, time) - issued_.begin());
    };
    return {count_before(host.start), count_before(host.end)};
}

TimeRange IssueOrder::gpu_time_of(Part part) const {
    TimeRange time = trace_.launches[launches_[part.first]].time;
    for (const LaunchIndex index : launches().subspan(part.first, part.size())) {
        time = covering(time, trace_.launches[index].time);
    }
    if (part.first > 0) {
        time.start = std::min(time.start, latest_end_[part.first - 1]);
    }
    return time;
}

TimeRange IssueOrder::gpu_time_of(TimeRange host) const {
    const Part part = issued_in(host);
    if (part.size() == 0) {
        return host;
    }
    const TimeRange gpu = gpu_time_of(part);
    return {part.first > 0 ? std::max(host.start, gpu.start) : host.start, std::max(host.end, gpu.end)};
}

} // namespace smscope
