#pragma once

#include "core/trace/trace.h"

namespace smscope {

/// When each launch could have started on an empty GPU: it had been issued, its stream's earlier work was
/// done, and so was what the trace says that it waited for through events. Its start, if its issue time is
/// unknown.
std::vector<Ticks> ready_times(const Trace& trace);

/// Whether a wait for an event would show in the trace. A scenario has no events.
bool shows_event_waits(const Trace& trace);

} // namespace smscope
