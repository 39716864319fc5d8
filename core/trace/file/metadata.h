#pragma once

#include "core/trace/file/trace_builder.h"

namespace smscope {

// The JSON chunk of a .smtrace, which holds all that is not a launch, a span or a record.

std::string encode_metadata(const Trace& trace);
/// A later chunk replaces the keys that it has. Unknown keys are skipped.
void decode_metadata(std::string_view content, TraceBuilder& builder);

} // namespace smscope
