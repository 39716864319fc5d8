#pragma once

#include "core/trace/launch_stats.h"

namespace smscope {

/// A launch known only by its span and shape, taken as waves of equal blocks.
struct WaveModel {
    std::int64_t blocks = 0;
    std::int64_t slots = 0;     ///< Blocks that the GPU holds at once.
    std::int64_t waves = 0;     ///< Rounded up.
    std::int64_t last_wave = 0; ///< Blocks in the last wave.
    int sms = 0;                ///< That its blocks or clusters can reach.
    double block_time = 0;
};

/// Empty unless the launch is laid out on demand, and its shape and device are known.
std::optional<WaveModel> wave_model(const Trace& trace, const LaunchTrace& launch);

/// launch_stats(), with the wave model's figures for a launch laid out on demand: those cost nothing,
/// however many blocks it had.
LaunchStats estimated_stats(const Trace& trace, const LaunchTrace& launch);

} // namespace smscope
