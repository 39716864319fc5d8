#include "core/trace/host_search.h"

#include <algorithm>

namespace smscope {
namespace {

size_t position_in_lane(const HostLane& lane, const HostEvent& event) {
    return static_cast<size_t>(&event - lane.data());
}

/// Work is issued during its call, so only the calls at that moment need be looked at.
std::optional<HostRef> call_with_id(const Trace& trace, int process, CallId id, std::optional<Ticks> issued) {
    if (id == no_call || !issued) {
        return std::nullopt;
    }
    for (size_t thread = 0; thread < trace.host.size(); ++thread) {
        const std::vector<HostLane>& lanes = trace.host[thread].calls;
        for (size_t lane = 0; lane < lanes.size() && trace.host[thread].process == process; ++lane) {
            for (const HostEvent& event : events_in(lanes[lane], {*issued, *issued})) {
                if (event.call == id) {
                    return HostRef{thread, HostKind::call, lane, position_in_lane(lanes[lane], event)};
                }
            }
        }
    }
    return std::nullopt;
}

} // namespace

const HostEvent& event_of(const Trace& trace, HostRef ref) {
    return trace.host[ref.thread].lanes(ref.kind)[ref.lane][ref.position];
}

const HostLabel& label_of(const Trace& trace, HostRef ref) {
    return trace.host[ref.thread].labels[event_of(trace, ref).label];
}

std::span<const HostEvent> events_in(const HostLane& lane, TimeRange time) {
    const auto first = std::ranges::partition_point(
        lane, [&](const HostEvent& event) { return event.time.end < time.start; });
    const auto end = std::partition_point(
        first, lane.end(), [&](const HostEvent& event) { return event.time.start <= time.end; });
    return {first, end};
}

std::optional<HostRef> call_of(const Trace& trace, const LaunchTrace& launch) {
    return call_with_id(trace, launch.process, launch.call, launch.issued);
}

std::optional<HostRef> call_of(const Trace& trace, const Span& copy) {
    return call_with_id(trace, copy.process, copy.call, copy.issued);
}

std::vector<HostRef> operators_around(const Trace& trace, size_t thread, TimeRange time) {
    std::vector<HostRef> around;
    const std::vector<HostLane>& lanes = trace.host[thread].operators;
    for (size_t lane = 0; lane < lanes.size(); ++lane) {
        for (const HostEvent& event : events_in(lanes[lane], {time.start, time.start})) {
            if (event.time.end >= time.end) {
                around.push_back({thread, HostKind::op, lane, position_in_lane(lanes[lane], event)});
                break;
            }
        }
    }
    return around;
}

} // namespace smscope
