#include "core/analysis/report.h"

namespace smscope {

Report::Report(const Trace& of, ReportOptions with, const Progress& progress)
    : trace(of), options(std::move(with)), splits(split_time(of, progress)),
      ranking(rank_kernels(of, options.grouping, options.filter, progress)),
      findings(findings_of(of, progress, options.filter)) {
    for (size_t index = 0; index < trace.launches.size(); ++index) {
        if (options.filter.matches(trace.launches[index])) {
            launches.push_back(index);
        }
    }
    if (launches.empty() && !options.filter.empty()) {
        fail(ErrorKind::bad_input, Remedy{Remedy::Action::drop_filter}, "No launch matches the filter.");
    }
}

} // namespace smscope
