#include "core/analysis/report.h"

#include "core/base/note_codes.h"

namespace smscope {

Report::Report(const Trace& of, ReportOptions with, const Progress& progress)
    : trace(of), options(std::move(with)), notes(of.notes) {
    for (LaunchIndex index = 0; index < trace.launches.size(); ++index) {
        if (options.filter.matches(trace.launches[index])) {
            launches.push_back(index);
        }
    }
    if (launches.empty() && options.filter.has_text()) {
        fail(ErrorKind::bad_input, Remedy{Remedy::Action::drop_filter}, "No launch matches the filter.");
    }
    const GpuUse use = gpu_use(trace, progress);
    splits = split_time(trace, use, scope());
    ranking = rank_kernels(trace, use, options.grouping, options.filter, options.ranking);
    findings = findings_of(trace, use, progress, options.filter);
    copies = group_copies(trace, scope());
    if (is_program(trace) && !trace.scenario) {
        steps = find_steps(trace, scope().device, progress);
    }
    if (!steps.empty() && !scope().time) {
        notes.push_back({NoteCode::steps_repeat, {std::ssize(steps.all)}});
    }
}

} // namespace smscope
