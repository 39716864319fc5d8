#pragma once

#include "core/trace/launch_stats.h"

namespace smscope {

/// launch_stats(), with figures for a launch laid out on demand too. That is taken as waves of equal blocks,
/// which costs nothing however many blocks it had.
LaunchStats estimated_stats(const Trace& trace, const LaunchTrace& launch);

} // namespace smscope
