#pragma once

#include "core/trace/trace.h"

#include <span>

namespace smscope {

/// Each figure is empty where the input cannot tell. docs/report-json.md defines them.
struct LaunchStats {
    std::optional<std::int64_t> blocks;
    std::optional<int> sms_used;
    std::optional<int> peak_blocks_per_sm;
    std::optional<Occupancy> theory;
    std::optional<double> waves;
    std::optional<double> achieved_occupancy; ///< Over elapsed time.
    std::optional<double> active_occupancy;   ///< While active.
    std::optional<double> block_time;         ///< Summed over blocks, in ticks.
    std::optional<double> sm_busy_time;       ///< Summed over SMs: the time each held a block of this launch.
};

/// The model's answer for the launch as executed; empty when its shape or architecture is unknown.
std::optional<Occupancy> theory_of(const Trace& trace, const LaunchTrace& launch);

/// As theory_of(), with the limits of explained_occupancy().
std::optional<Occupancy> explained_theory_of(const Trace& trace, const LaunchTrace& launch);

/// O(n log n) in `blocks`, which stand in for the launch's own: pass an estimated layout here.
LaunchStats launch_stats(const Trace& trace, const LaunchTrace& launch, std::span<const Block> blocks);

inline LaunchStats launch_stats(const Trace& trace, const LaunchTrace& launch) {
    return launch_stats(trace, launch, launch.blocks);
}

} // namespace smscope
