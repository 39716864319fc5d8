#pragma once

#include "core/analysis/gpu_use.h"
#include "core/analysis/scope.h"

#include <span>

namespace smscope {

enum class GroupBy { kernel, op, input_shapes, range, stream };
/// "kernel", "operator", "shapes", "range" or "stream".
std::string_view to_string(GroupBy grouping);
GroupBy parse_grouping(std::string_view text);

enum class RankBy { waste, time };
std::string_view to_string(RankBy ranking);
RankBy parse_ranking(std::string_view text);

/// Each text is a part to look for, in any letter case; empty matches all.
struct LaunchFilter {
    std::string kernel;
    std::string op;
    std::string input_shapes;
    std::string range; ///< Any range around the launch, not only the innermost.
    Scope scope;

    [[nodiscard]] bool has_text() const;
    [[nodiscard]] bool matches(const LaunchTrace& launch) const;
};

/// A row of the kernel table. Waste is in ticks of the whole GPU: 1 µs wasted is every SM for 1 µs.
struct KernelGroup {
    std::string name;                 ///< Empty for the launches that lack what was grouped by.
    std::vector<LaunchIndex> members; ///< In issue order.
    Ticks time = 0;
    double share = 0; ///< Of the time of all groups.
    Ticks median = 0;
    Ticks longest = 0;
    LaunchIndex longest_launch = 0;

    double small_grid = 0;        ///< Lost to SMs that the grid cannot reach.
    double tail = 0;              ///< Lost to slots left empty after the last block started.
    LaunchIndex worst_launch = 0; ///< The one that wastes the most, or else the longest.
    /// Launches that count in the times only: their blocks are unknown, or recording distorted them.
    std::int64_t unranked = 0;

    [[nodiscard]] std::int64_t launches() const { return std::ssize(members); }
    [[nodiscard]] double wasted() const { return small_grid + tail; }
    [[nodiscard]] bool knows_waste() const { return unranked < launches(); }
};

/// In order of appearance. With no `use`, nothing is known of their waste. Never lays out blocks.
std::vector<KernelGroup> group_kernels(const Trace& trace, const GpuUse* use,
                                       std::span<const LaunchIndex> launches, GroupBy grouping);

/// The groups of the launches that pass the filter, the worst first.
std::vector<KernelGroup> rank_kernels(const Trace& trace, const GpuUse& use,
                                      GroupBy grouping = GroupBy::kernel, const LaunchFilter& filter = {},
                                      RankBy ranking = RankBy::waste);

} // namespace smscope
