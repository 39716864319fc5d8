#pragma once

#include "core/trace/trace.h"
#include "gpu/record/process_log.h"
#include "gpu/record/recorded_gpus.h"

#include <span>

namespace smscope {

/// For spool::Method::twins: gives the launches that ran without a twin the reason, and their times in the
/// GPU's clock, from markers or from a graph's other kernels. `launches` are parallel to the log's, and the
/// others have their blocks. One that nothing bounds is left unrecorded.
void time_untouched_launches(const ProcessLog& log, const RecordedGpus& gpus,
                             std::span<LaunchTrace> launches);

} // namespace smscope
