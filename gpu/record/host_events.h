#pragma once

#include "core/trace/trace.h"
#include "gpu/record/process_log.h"

#include <span>

// What happened on the host's side of a recording.
namespace smscope {

/// Null for a launch whose call was not seen.
const spool::Call* call_of(const ProcessLog& log, const spool::Launch& launch);

/// Orders a CUPTI log's launches as they were issued, and leaves those that pass the filters.
void filter_launches(ProcessLog& log, const spool::Settings& settings);

/// For each of the log's launches, the innermost range that was open when it was issued: on its own thread
/// if there was one, since frameworks issue from worker threads what the main thread named. Else null.
std::vector<const LoggedRange*> ranges_of_launches(const ProcessLog& log);

/// Converts one GPU's timer to the host's clock, with the drift between them.
class GpuToHost {
public:
    explicit GpuToHost(std::span<const spool::Clock> readings);
    /// What to add to a time near `gpu_ns`.
    [[nodiscard]] std::int64_t offset_at(std::int64_t gpu_ns) const;

private:
    spool::Clock origin_;
    double offset_ = 0;
    double drift_ = 0;
};

} // namespace smscope
