#pragma once

#include "core/trace/trace.h"

#include <span>

namespace smscope {

/// An event of Trace::host, by its place.
struct HostRef {
    size_t thread = 0;
    HostKind kind = HostKind::op;
    size_t lane = 0;
    size_t position = 0;

    bool operator==(const HostRef&) const = default;
};

const HostEvent& event_of(const Trace& trace, HostRef ref);
const HostLabel& label_of(const Trace& trace, HostRef ref);

/// The lane's events that touch `time`, ends included. Takes a search.
std::span<const HostEvent> events_in(const HostLane& lane, TimeRange time);

/// The call that issued it, if the trace has that.
std::optional<HostRef> call_of(const Trace& trace, const LaunchTrace& launch);
std::optional<HostRef> call_of(const Trace& trace, const Span& copy);

/// The thread's operators that hold all of `time`, outermost first.
std::vector<HostRef> operators_around(const Trace& trace, size_t thread, TimeRange time);

} // namespace smscope
