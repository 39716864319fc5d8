#pragma once

#include "core/trace/trace.h"
#include "gpu/record/process_log.h"

#include <span>

// What happened on the host's side of a recording.
namespace smscope {

/// For spool::Method::kernel_times: orders the log's launches as they were issued, and leaves those that
/// pass the filters.
void filter_launches(ProcessLog& log, const spool::Settings& settings);

/// Gives `launches`, which are parallel to the log's, the ranges and the framework's operator that were open
/// when each was issued. Where its own thread had no range open, another's count, since frameworks issue
/// from worker threads what the main thread named.
void tag_with_ranges(const ProcessLog& log, std::span<LaunchTrace> launches);

/// The log's ranges and waits. A range that never ended lasts until `end_ns`.
std::vector<Span> host_spans(const ProcessLog& log, std::int64_t end_ns);

/// When the recorder held any of the processes up: sorted, and with no two touching.
std::vector<TimeRange> pauses_in(const std::vector<ProcessLog>& logs);

} // namespace smscope
