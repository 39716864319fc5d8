#include "core/analysis/report.h"

namespace smscope {

Report::Report(const Trace& of, ReportOptions with, const Progress& progress)
    : trace(of), options(std::move(with)) {
    for (LaunchIndex index = 0; index < trace.launches.size(); ++index) {
        if (options.filter.matches(trace.launches[index])) {
            launches.push_back(index);
        }
    }
    if (launches.empty() && !options.filter.empty()) {
        fail(ErrorKind::bad_input, Remedy{Remedy::Action::drop_filter}, "No launch matches the filter.");
    }
    const GpuUse use = gpu_use(trace, progress);
    splits = split_time(trace, use);
    ranking = rank_kernels(trace, use, options.grouping, options.filter);
    findings = findings_of(trace, use, progress, options.filter);
}

} // namespace smscope
