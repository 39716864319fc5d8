#pragma once

#include "core/base/progress.h"
#include "core/trace/trace.h"
#include "gpu/record/process_log.h"

namespace smscope {

/// Makes one trace of what the processes logged, on the host's clock.
Trace assemble_trace(std::vector<ProcessLog> logs, const spool::Settings& settings,
                     const Progress& progress = {});

} // namespace smscope
