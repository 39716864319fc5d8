#include "core/analysis/host_activity.h"

#include "core/analysis/scope.h"
#include "core/trace/host_search.h"

#include <algorithm>
#include <numeric>

namespace smscope {
namespace {

bool fills_most_of(TimeRange filler, TimeRange time) {
    return overlap_of(filler, time).length() > time.length() / 2;
}

HostActivity activity_of_thread(const HostThread& thread, TimeRange time) {
    HostActivity activity;
    // Whatever fills most of a time holds its middle.
    const Ticks middle = std::midpoint(time.start, time.end);
    for (const HostKind kind : {HostKind::op, HostKind::call}) {
        for (const HostLane& lane : thread.lanes(kind)) {
            for (const HostEvent& event : events_in(lane, {middle, middle})) {
                if (fills_most_of(event.time, time)) {
                    activity.mostly_in.push_back(thread.labels[event.label].name);
                }
            }
        }
    }
    if (thread.operators.empty()) {
        return activity;
    }
    for (const HostEvent& event : events_in(thread.operators.front(), time)) {
        const Ticks inside = overlap_of(event.time, time).length();
        activity.operators += inside > 0 ? 1 : 0;
        if (inside > activity.longest_operator_time) {
            activity.longest_operator_time = inside;
            activity.longest_operator = thread.labels[event.label].name;
        }
    }
    return activity;
}

/// The shortest named range that fills most of the time. One that goes on to issue `next`, as a whole step
/// does, tells nothing unless it is little longer than the time.
const Span* range_that_fills(const Trace& trace, TimeRange time, const LaunchTrace& next) {
    const Span* shortest = nullptr;
    for (const Span& span : trace.spans) {
        const bool tells = span.time.end < next.issued || span.time.length() / 3 <= time.length() / 2;
        const bool fits = span.kind == Span::Kind::range && span.process == next.process &&
                          fills_most_of(span.time, time) && tells;
        if (fits && (shortest == nullptr || span.time.length() < shortest->time.length())) {
            shortest = &span;
        }
    }
    return shortest;
}

} // namespace

HostActivity host_activity(const Trace& trace, TimeRange time, const LaunchTrace& next) {
    const std::optional<HostRef> call = call_of(trace, next);
    HostActivity best;
    std::tuple<bool, bool, Ticks> best_rank{};
    bool has_operators = false;
    for (size_t index = 0; index < trace.host.size(); ++index) {
        const HostThread& thread = trace.host[index];
        if (thread.process != next.process) {
            continue;
        }
        has_operators = has_operators || !thread.operators.empty();
        HostActivity activity = activity_of_thread(thread, time);
        const bool explains = !activity.mostly_in.empty();
        const std::tuple rank(explains, explains && call && call->thread == index,
                              activity.longest_operator_time);
        if (rank > best_rank) {
            best_rank = rank;
            best = std::move(activity);
        }
    }
    best.is_known = has_operators;
    if (best.mostly_in.empty()) {
        if (const Span* range = range_that_fills(trace, time, next)) {
            best.mostly_in = {range->name};
        }
    }
    return best;
}

} // namespace smscope
