#include "core/timeline/layouts.h"

#include "core/run/simulate/simulate.h"

#include <algorithm>

namespace smscope {
namespace {

bool can_be_laid_out(const Timeline& timeline, size_t index) {
    const LaunchTrace& launch = timeline.trace().launches[index];
    return launch.detail == BlockDetail::on_demand && launch.blocks.empty() && launch.grid &&
           timeline.launches()[index].blocks_per_sm > 0;
}

} // namespace

std::vector<size_t> launches_to_lay_out(const Timeline& timeline, const Columns& columns,
                                        std::optional<size_t> selected) {
    constexpr double min_columns = 6;
    const std::vector<LaunchSummary>& launches = timeline.launches();
    std::vector<size_t> wanted = timeline.launches_in(columns.start, columns.end());
    std::erase_if(wanted, [&](size_t i) {
        const double from = columns.column_at(launches[i].time.start);
        const double to = columns.column_at(launches[i].time.end);
        return i == selected || to <= 0 || to - from < min_columns;
    });
    std::ranges::stable_sort(wanted, std::greater(), [&](size_t i) { return launches[i].time.length(); });
    if (selected && *selected < launches.size()) {
        wanted.insert(wanted.begin(), *selected);
    }
    std::erase_if(wanted, [&](size_t i) { return !can_be_laid_out(timeline, i); });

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
        if (const auto known = timeline.layouts().find(i); known != timeline.layouts().end()) {
            layouts[i] = known->second;
        } else {
            layouts[i] = std::make_shared<const std::vector<Block>>(
                estimate_layout(trace, trace.launches[i], progress.quiet()));
        }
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
