#pragma once

#include "core/analysis/copies.h"
#include "core/analysis/findings.h"
#include "core/analysis/kernel_ranking.h"
#include "core/analysis/steps.h"
#include "core/analysis/time_split.h"

namespace smscope {

struct ReportOptions {
    GroupBy grouping = GroupBy::kernel;
    RankBy ranking = RankBy::waste;
    LaunchFilter
        filter; ///< Narrows the ranking, the launches and the findings. Its scope narrows the splits too.
    size_t top = 10; ///< Rows of the ranking and findings in a program's text report.
    bool all_launches = false;
};

/// What `smscope report` says, before it is worded.
struct Report {
    Report(const Trace& of, ReportOptions with, const Progress& progress = {});

    [[nodiscard]] const Scope& scope() const { return options.filter.scope; }

    const Trace& trace;
    ReportOptions options;
    std::vector<LaunchIndex> launches; ///< Those that pass the filter.
    std::vector<TimeSplit> splits;
    std::vector<KernelGroup> ranking;
    std::vector<Finding> findings;
    std::vector<CopyGroup> copies;
    Steps steps;             ///< Of the whole time, whatever the scope's.
    std::vector<Note> notes; ///< The trace's, and the report's own.
};

} // namespace smscope
