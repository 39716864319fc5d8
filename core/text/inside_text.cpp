#include "core/text/inside_text.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/text/text_table.h"

#include <fmt/core.h>

#include <algorithm>

namespace smscope {

std::string range_label_text(const RangeLabel& label) {
    switch (label.kind) {
    case RangeLabel::Kind::turn:
        return label.name.empty() ? "turns" : "turns of " + printable(label.name);
    case RangeLabel::Kind::dependency_wait:
        return "wait for the launch before";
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

std::string range_table_text(const Trace& trace, const LaunchTrace& launch) {
    constexpr size_t most_rows = 40;
    const std::vector<RangeGroup> groups = range_groups(launch);
    if (groups.empty()) {
        return {};
    }
    TextRows rows;
    rows.emplace_back(range_columns.begin(), range_columns.end()).emplace_back("Name");
    for (const RangeGroup& group : std::span(groups).first(std::min(groups.size(), most_rows))) {
        rows.push_back(range_cells(group, [&](double ticks) { return format_ticks(ticks, trace.unit); }));
        rows.back().push_back(range_label_text(launch.inside->labels[group.label]));
    }
    std::string text =
        "\nTurns and phases, with the share of their warps' time\n" + text_table(rows, "rrrrrl");
    if (groups.size() > most_rows) {
        text += fmt::format("  and {} more\n",
                            format_count(static_cast<std::int64_t>(groups.size() - most_rows)));
    }
    if (launch.inside->dropped_ranges > 0) {
        text +=
            fmt::format("  {} more ran, but were not kept.\n", format_count(launch.inside->dropped_ranges));
    }
    return text;
}

} // namespace smscope
