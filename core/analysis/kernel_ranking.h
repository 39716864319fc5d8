#pragma once

#include "core/analysis/gpu_use.h"

namespace smscope {

enum class GroupBy { kernel, op, input_shapes, range };
/// "kernel", "operator", "shapes" or "range".
std::string_view to_string(GroupBy grouping);
GroupBy parse_grouping(std::string_view text);

/// Each field is a part of the text to look for, in any letter case; empty matches all.
struct LaunchFilter {
    std::string kernel;
    std::string op;
    std::string input_shapes;
    std::string range; ///< Any range around the launch, not only the innermost.

    [[nodiscard]] bool empty() const;
    [[nodiscard]] bool matches(const LaunchTrace& launch) const;
};

/// Times are ticks of the whole GPU: 1 µs wasted is every SM for 1 µs.
struct KernelGroup {
    std::string name; ///< Empty for the launches that lack what was grouped by.
    std::int64_t launches = 0;
    LaunchIndex worst_launch = 0;
    Ticks time = 0;
    double small_grid = 0; ///< Lost to SMs that the grid cannot reach.
    double tail = 0;       ///< Lost to slots left empty after the last block started.
    /// Launches that count in `time` only: their blocks are unknown, or recording distorted them.
    std::int64_t unranked = 0;

    [[nodiscard]] double wasted() const { return small_grid + tail; }
};

/// Most wasted SM time first. Never lays out blocks.
std::vector<KernelGroup> rank_kernels(const Trace& trace, const GpuUse& use,
                                      GroupBy grouping = GroupBy::kernel, const LaunchFilter& filter = {});

} // namespace smscope
