#pragma once

#include "core/analysis/compare.h"
#include "core/analysis/findings.h"
#include "core/analysis/kernel_ranking.h"
#include "core/analysis/time_split.h"
#include "core/formats/block_export.h"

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
    std::vector<size_t> launches; ///< Those that pass the filter.
    std::vector<TimeSplit> splits;
    std::vector<KernelGroup> ranking;
    std::vector<Finding> findings;
};

std::string report_text(const Report& report);
/// docs/findings.md lists the keys.
void write_report_json(const Report& report, const TextSink& sink);

/// With `all`, also the rows that did not change. `top` limits the kernels.
std::string comparison_text(const Comparison& comparison, bool all, size_t top);
std::string comparison_json(const Comparison& comparison);

} // namespace smscope
