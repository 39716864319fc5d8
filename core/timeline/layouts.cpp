#include "core/timeline/layouts.h"

#include "core/run/simulate/simulate.h"

#include <algorithm>

namespace smscope {

std::vector<size_t> launches_to_lay_out(const Timeline& timeline, const Columns& columns,
                                        std::optional<size_t> selected) {
    constexpr double min_columns = 6;
    const std::vector<LaunchSummary>& launches = timeline.launches();
    std::vector<size_t> wanted;
    for (size_t i = 0; i < launches.size(); ++i) {
        const double from = columns.column_at(launches[i].time.start);
        const double to = columns.column_at(launches[i].time.end);
        if (i == selected || (to > 0 && from < columns.count && to - from >= min_columns)) {
            const LaunchTrace& launch = timeline.trace().launches[i];
            if (launch.detail == BlockDetail::on_demand && launch.blocks.empty() && launch.grid &&
                launches[i].blocks_per_sm > 0) {
                wanted.push_back(i);
            }
        }
    }
    std::ranges::stable_sort(wanted, std::greater(),
                             [&](size_t i) { return i == selected ? INT64_MAX : launches[i].time.length(); });

    std::vector<size_t> fitting;
    std::int64_t room = max_layout_blocks;
    for (const size_t i : wanted) {
        if (const std::int64_t blocks = timeline.trace().launches[i].grid->count(); blocks <= room) {
            room -= blocks;
            fitting.push_back(i);
        }
    }
    if (std::ranges::all_of(fitting, [&](size_t i) { return timeline.layouts().contains(i); })) {
        fitting.clear();
    }
    return fitting;
}

TimelinePtr with_layouts(const Timeline& timeline, const std::vector<size_t>& wanted, Metric metric,
                         const Progress& progress) {
    const Trace& trace = timeline.trace();
    Layouts layouts;
    std::int64_t room = max_layout_blocks;
    for (const size_t i : wanted) {
        const auto known = timeline.layouts().find(i);
        layouts[i] = known != timeline.layouts().end()
                         ? known->second
                         : std::make_shared<const std::vector<Block>>(
                               estimate_layout(trace, trace.launches[i], progress.quiet()));
        room -= std::ssize(*layouts[i]);
    }
    for (const auto& [launch, blocks] : timeline.layouts()) {
        if (std::ssize(*blocks) <= room && layouts.try_emplace(launch, blocks).second) {
            room -= std::ssize(*blocks);
        }
    }
    return std::make_shared<const Timeline>(timeline.shared_trace(), metric, progress, std::move(layouts));
}

} // namespace smscope
