#pragma once

#include "core/trace/launch_stats.h"

namespace smscope {

/// launch_stats(), with figures for a launch laid out on demand too. They are those of its layout, but
/// cost nothing however many blocks it had.
LaunchStats estimated_stats(const Trace& trace, const LaunchTrace& launch);

} // namespace smscope
