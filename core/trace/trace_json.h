#pragma once

#include "core/base/json.h"
#include "core/trace/trace.h"

namespace smscope {

// The JSON chunks of a .smtrace. Readers skip keys that they do not know.

Json metadata_to_json(const Trace& trace);
void read_metadata(const Json& json, Trace& trace);

/// Everything but the blocks.
Json launch_trace_to_json(const LaunchTrace& launch);
LaunchTrace launch_trace_from_json(const Json& json);

Json span_to_json(const Span& span);
Span span_from_json(const Json& json);

} // namespace smscope
