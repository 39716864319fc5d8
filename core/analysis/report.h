#pragma once

#include "core/analysis/findings.h"
#include "core/analysis/kernel_ranking.h"
#include "core/analysis/time_split.h"

namespace smscope {

struct ReportOptions {
    GroupBy grouping = GroupBy::kernel;
    LaunchFilter filter; ///< Narrows the ranking, the launches and the findings.
    size_t top = 10;     ///< Rows of the ranking and findings in a program's text report.
    bool all_launches = false;
};

/// What `smscope report` says, before it is worded.
struct Report {
    Report(const Trace& of, ReportOptions with, const Progress& progress = {});

    const Trace& trace;
    ReportOptions options;
    std::vector<LaunchIndex> launches; ///< Those that pass the filter.
    std::vector<TimeSplit> splits;
    std::vector<KernelGroup> ranking;
    std::vector<Finding> findings;
};

} // namespace smscope
