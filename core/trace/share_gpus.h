#pragma once

#include "core/base/progress.h"
#include "core/trace/trace.h"

namespace smscope {

/// Divides each GPU among the on-demand launches that overlap on it, and sets their `shared_seats`. Their
/// layouts then never put more on an SM than fits. Call it again whenever such a launch or its device
/// changes.
void share_gpus(Trace& trace, const Progress& progress = {});

} // namespace smscope
