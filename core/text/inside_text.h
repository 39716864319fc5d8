#pragma once

#include "core/analysis/inside_stats.h"
#include "core/text/report_tables.h"

#include <array>
#include <functional>
#include <string>

namespace smscope {

/// What a table calls the ranges of a label: "load", "turns of k.cu:12" or "waiting for the launch before".
std::string range_label_text(const RangeLabel& label);

// Each of these two is empty if none were recorded.

/// "1,584 recorded; 14% occupancy without those that have left"
std::string recorded_warps_text(const InsideStats& stats);
/// "2,048, or 15.5 a block"
std::string turns_text(const LaunchTrace& launch, const InsideStats& stats);

/// The columns of the table of turns and phases, besides the name.
inline constexpr std::array<std::string_view, 5> range_columns{"Count", "Total", "Share", "Median", "Worst"};
/// A group's cells under them. `length_text` writes a number of ticks.
std::vector<std::string> range_cells(const RangeGroup& group,
                                     const std::function<std::string(double)>& length_text);
/// That table for a report; empty if the launch has no ranges.
std::optional<ReportTable> range_table(const Trace& trace, const LaunchTrace& launch);

/// For a report that does not describe each launch: what is inside the blocks of each kernel's longest.
std::vector<ReportTable> inside_tables(const Report& report);

} // namespace smscope
