#pragma once

#include "core/trace/trace.h"

#include <algorithm>

namespace smscope {

// Each of these replaces times by `change(time)`, which must keep their order.

void change_start_and_end(auto& timed, const auto& change) {
    timed.start = change(timed.start);
    timed.end = change(timed.end);
}

/// All of a launch's times but that of its issue.
void change_running_times(LaunchTrace& launch, const auto& change) {
    const auto change_both = [&](auto& timed) { change_start_and_end(timed, change); };
    change_both(launch.time);
    std::ranges::for_each(launch.blocks, change_both);
    std::ranges::for_each(launch.waits, change_both, &Wait::time);
    if (!launch.inside->empty()) {
        std::ranges::for_each(launch.inside.edit().warps, change_both);
        std::ranges::for_each(launch.inside.edit().ranges, change_both);
    }
}

void change_host_times(std::vector<HostLane>& lanes, const auto& change) {
    for (HostLane& lane : lanes) {
        for (HostEvent& event : lane) {
            change_start_and_end(event.time, change);
        }
    }
}

/// Every time on the trace's axis.
void change_times(Trace& trace, const auto& change) {
    for (LaunchTrace& launch : trace.launches) {
        if (launch.issued) {
            launch.issued = change(*launch.issued);
        }
        change_running_times(launch, change);
    }
    for (Span& span : trace.spans) {
        change_start_and_end(span.time, change);
        if (span.issued) {
            span.issued = change(*span.issued);
        }
    }
    for (HostThread& thread : trace.host) {
        change_host_times(thread.operators, change);
        change_host_times(thread.calls, change);
    }
    for (EventWait& wait : trace.event_waits) {
        wait.issued = change(wait.issued);
        wait.recorded = change(wait.recorded);
    }
    if (trace.recorder_cost) {
        for (TimeRange& pause : trace.recorder_cost->pauses) {
            change_start_and_end(pause, change);
        }
    }
}

} // namespace smscope
