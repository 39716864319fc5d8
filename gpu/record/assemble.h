#pragma once

#include "gpu/record/process_log.h"
#include "gpu/record/vendor.h"

namespace smscope {

/// Makes one trace of what the processes logged, on the host's clock.
Trace assemble_trace(std::vector<ProcessLog> logs, const Injection& injection, const RecordingVendor& vendor,
                     const Progress& progress = {});

} // namespace smscope
