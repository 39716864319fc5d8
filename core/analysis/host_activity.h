#pragma once

#include "core/trace/trace.h"

namespace smscope {

/// What the host was doing during some time.
struct HostActivity {
    /// What it was in for most of that time, outermost first: operators and then a call, or else a named
    /// range.
    std::vector<SharedText> mostly_in;
    /// Where nothing fills half of it: the outermost operator that fills the most.
    SharedText longest_operator;
    Ticks longest_operator_time = 0;
    std::int64_t operators = 0; ///< How many outermost operators ran.
    bool is_known = false;      ///< The trace has operators of the process.
};

/// Of the thread that went on to issue `next`, or else of whichever thread of its process explains the most.
HostActivity host_activity(const Trace& trace, TimeRange time, const LaunchTrace& next);

} // namespace smscope
