#pragma once

#include "core/trace/trace.h"

namespace smscope {

/// When `time` starts, with enough digits to find it by: "12.8214 s" for a millisecond, and not "12.82 s".
std::string start_text(TimeRange time, TimeUnit unit);

} // namespace smscope
