#pragma once

#include "core/trace/trace.h"

namespace smscope {

/// Equal columns of the time axis, usually pixels. Fractional, so that a view can zoom past one tick.
struct Columns {
    double start = 0;
    double width = 1; ///< In ticks.
    int count = 0;

    /// The time at which a column starts.
    [[nodiscard]] double edge(int column) const { return start + width * column; }
    [[nodiscard]] double end() const { return edge(count); }
    [[nodiscard]] double column_at(Ticks time) const { return (static_cast<double>(time) - start) / width; }
    bool operator==(const Columns&) const = default;
};

} // namespace smscope
