#pragma once

#include "core/analysis/scope.h"

namespace smscope {

/// The copies that take one route.
struct CopyGroup {
    CopyRoute route;
    std::int64_t copies = 0;
    std::int64_t bytes = 0;
    Ticks time = 0;
};

/// Places in Trace::spans.
std::vector<size_t> copies_in(const Trace& trace, const Scope& scope);
/// The most time first.
std::vector<CopyGroup> group_copies(const Trace& trace, const Scope& scope);

/// In bytes a second. Empty without a size, or a time in nanoseconds.
std::optional<double> bandwidth_of(std::int64_t bytes, Ticks time, TimeUnit unit);

} // namespace smscope
