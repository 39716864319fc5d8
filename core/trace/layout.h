#pragma once

#include "core/base/progress.h"
#include "core/trace/reach.h"

#include <vector>

// A profiler sees a kernel's span and shape, but no blocks. Its *layout* is an estimate of them: each seat
// that the launch had runs equal blocks, one after another. A launch that ran alone had every seat in its
// reach, so its layout is plain waves. Beside others, it had those that share_gpus() gave it.

namespace smscope {

/// What launch_stats() would find in the layout's blocks.
struct LayoutFigures {
    int sms_used = 0;
    int peak_blocks_per_sm = 0;
    double block_time = 0;
    double sm_busy_time = 0;
};

/// For a launch with a grid. The cost does not grow with the grid, and is constant if it ran alone.
LayoutFigures layout_figures(const LaunchTrace& launch, const Reach& reach);

/// For a launch with a grid of under 2^32 blocks. They are numbered, and listed, in the order of their
/// starts.
std::vector<Block> layout_blocks(const LaunchTrace& launch, const Reach& reach, const Progress& progress);

} // namespace smscope
