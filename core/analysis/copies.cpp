#include "core/analysis/copies.h"

#include "core/analysis/gpu_use.h"

#include <algorithm>

namespace smscope {

std::vector<size_t> copies_in(const Trace& trace, const Scope& scope) {
    std::vector<size_t> copies;
    for (size_t index = 0; index < trace.spans.size(); ++index) {
        const Span& span = trace.spans[index];
        if (span.kind == Span::Kind::copy && scope.has_device(span.device.value_or(0)) &&
            scope.meets(span.time)) {
            copies.push_back(index);
        }
    }
    return copies;
}

std::vector<CopyGroup> group_copies(const Trace& trace, const Scope& scope) {
    std::vector<CopyGroup> groups;
    for (const size_t index : copies_in(trace, scope)) {
        const Span& copy = trace.spans[index];
        const CopyRoute route = route_of(copy);
        auto group = std::ranges::find(groups, route, &CopyGroup::route);
        if (group == groups.end()) {
            group = groups.insert(group, {.route = route});
        }
        ++group->copies;
        group->bytes = add_ticks(group->bytes, std::max<std::int64_t>(0, copy.bytes));
        group->time = add_ticks(group->time, copy.time.length());
    }
    std::ranges::stable_sort(groups, std::greater{}, &CopyGroup::time);
    return groups;
}

std::optional<double> bandwidth_of(std::int64_t bytes, Ticks time, TimeUnit unit) {
    if (bytes <= 0 || time <= 0 || unit != TimeUnit::nanoseconds) {
        return std::nullopt;
    }
    return 1e9 * static_cast<double>(bytes) / static_cast<double>(time);
}

} // namespace smscope
