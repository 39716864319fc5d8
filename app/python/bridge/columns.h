#pragma once

#include "core/base/progress.h"
#include "core/trace/trace.h"

#include <memory>
#include <string>
#include <vector>

namespace smscope::python {

/// The memory behind one NumPy array.
struct Column {
    std::string name;
    std::string dtype; ///< As NumPy spells it: "i8".
    size_t rows = 0;
    std::shared_ptr<const void> values;
    /// If there are any, each value is an index into them.
    std::vector<std::string> labels;
};

/// Every block that a CSV export would have, launch after launch.
std::vector<Column> block_columns(const Trace& trace, const Progress& progress);
std::vector<Column> warp_columns(const Trace& trace);
std::vector<Column> range_columns(const Trace& trace, RangeLabel::Kind kind);

} // namespace smscope::python
