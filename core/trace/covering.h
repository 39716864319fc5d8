#pragma once

#include "core/trace/ticks.h"

#include <algorithm>

namespace smscope {

/// The shortest time that holds both.
inline TimeRange covering(TimeRange a, TimeRange b) {
    return {std::min(a.start, b.start), std::max(a.end, b.end)};
}

} // namespace smscope
