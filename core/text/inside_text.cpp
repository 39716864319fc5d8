#include "core/text/inside_text.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/text/brief_name.h"

#include <fmt/core.h>

#include <algorithm>

namespace smscope {
namespace {

std::vector<std::string> inside_row(const Trace& trace, LaunchIndex index) {
    const LaunchTrace& launch = trace.launches[index];
    const LaunchStats of_blocks = launch_stats(trace, launch);
    const InsideStats stats = inside_stats(launch, of_blocks);
    const auto time = [&](Ticks ticks) { return format_ticks(static_cast<double>(ticks), trace.unit); };
    const auto percent = [](std::optional<double> share) { return share ? format_percent(*share) : "?"; };
    return {std::to_string(index),
            time(launch.time.length()),
            percent(of_blocks.achieved_occupancy),
            percent(stats.live_occupancy),
            stats.turns ? format_count(*stats.turns) : "-",
            stats.dependency_wait ? time(*stats.dependency_wait) : "-",
            launch.name.str()};
}

} // namespace

std::string range_label_text(const RangeLabel& label) {
    switch (label.kind) {
    case RangeLabel::Kind::turn:
        return label.name.empty() ? "turns" : "turns of " + printable(label.name);
    case RangeLabel::Kind::dependency_wait:
        return "waiting for the launch before";
    case RangeLabel::Kind::phase:
        break;
    }
    return label.name.empty() ? "(no name)" : printable(label.name);
}

std::string recorded_warps_text(const InsideStats& stats) {
    if (!stats.warps_recorded) {
        return {};
    }
    std::string text = format_count(*stats.warps_recorded) + " recorded";
    if (stats.live_occupancy) {
        text +=
            fmt::format("; {} occupancy without those that have left", format_percent(*stats.live_occupancy));
    }
    return text;
}

std::string turns_text(const LaunchTrace& launch, const InsideStats& stats) {
    if (!stats.turns || launch.blocks.empty()) {
        return {};
    }
    return fmt::format("{}, or {:.1f} a block", format_count(*stats.turns),
                       static_cast<double>(*stats.turns) / static_cast<double>(launch.blocks.size()));
}

std::vector<std::string> range_cells(const RangeGroup& group,
                                     const std::function<std::string(double)>& length_text) {
    const bool are_marks = group.worst == 0;
    if (are_marks) {
        return {format_count(group.count()), "-", "-", "-", "-"};
    }
    return {format_count(group.count()), length_text(group.total), format_percent(group.share),
            length_text(static_cast<double>(group.median)), length_text(static_cast<double>(group.worst))};
}

std::optional<ReportTable> range_table(const Trace& trace, const LaunchTrace& launch) {
    constexpr size_t most_rows = 40;
    const std::vector<RangeGroup> groups = range_groups(launch);
    if (groups.empty()) {
        return {};
    }
    ReportTable table{.title = "Turns and phases", .alignment = "rrrrrl"};
    if (trace.launches.size() > 1) {
        table.title += " of " + printable(brief_name(launch.name));
    }
    table.title += ", with the share of their warps' time";
    if (groups.size() > most_rows) {
        table.title += fmt::format("; the top {} of {}", most_rows, format_count(std::ssize(groups)));
    }
    if (launch.inside->dropped_ranges > 0) {
        table.title +=
            fmt::format("; {} more ran, but were not kept", format_count(launch.inside->dropped_ranges));
    }
    table.rows.emplace_back(range_columns.begin(), range_columns.end()).emplace_back("Name");
    for (const RangeGroup& group : std::span(groups).first(std::min(groups.size(), most_rows))) {
        table.rows.push_back(
            range_cells(group, [&](double ticks) { return format_ticks(ticks, trace.unit); }));
        table.rows.back().push_back(range_label_text(launch.inside->labels[group.label]));
    }
    return table;
}

std::vector<ReportTable> inside_tables(const Report& report) {
    const Trace& trace = report.trace;
    std::vector<LaunchIndex> launches = longest_with_inside(trace, report.launches);
    launches.resize(std::min(launches.size(), report.options.top));
    if (launches.empty()) {
        return {};
    }
    std::vector<ReportTable> tables{
        {.title = "Inside the blocks of each kernel's longest launch",
         .rows = {{"Launch", "Time", "Occupancy", "Of live warps", "Turns", "Waited", "Kernel"}},
         .alignment = "rrrrrrl"}};
    for (const LaunchIndex index : launches) {
        tables.front().rows.push_back(inside_row(trace, index));
        if (std::optional<ReportTable> table = range_table(trace, trace.launches[index])) {
            tables.push_back(std::move(*table));
        }
    }
    return tables;
}

} // namespace smscope
