#pragma once

#include "gpu/record/recorded_gpus.h"

namespace smscope {

/// The log's launches as the host saw them: named, shaped, tagged and on their streams. Each is unrecorded,
/// unless the log has its time. A graph's side branches get streams of their own, numbered after the others.
std::vector<LaunchTrace> logged_launches(const ProcessLog& log, spool::Method method,
                                         const RecordedGpus& gpus);

} // namespace smscope
