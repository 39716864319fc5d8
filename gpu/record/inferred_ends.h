#pragma once

#include "core/trace/trace.h"

#include <span>

namespace smscope {

struct EndClues {
    int blocks_per_sm = 0; ///< The most that fit; 0 when unknown.
    std::int64_t warps_per_block = 1;
    double refill_ns = 0;
    std::optional<Ticks> launch_end;
};

/// Gives ends to one launch's blocks, of which the SMs and starts are known, and in `simd` the hardware
/// slot of the first warp.
void infer_ends(std::span<Block> blocks, const EndClues& clues);

} // namespace smscope
