#pragma once

#include "core/trace/trace.h"
#include "gpu/record/spool/format.h"
#include "gpu/record/spool/record_view.h"

namespace smscope {

struct DecodedBlocks {
    /// Those that started, in %globaltimer time. Each has its first warp's hardware slot as its `simd`.
    std::vector<Block> blocks;
    bool has_ends = false; ///< For every one of them.
    double clock_mhz = 0;
};

/// Places one launch's records by both clocks, if they have both. `clock` is a reading from the same GPU
/// and day.
DecodedBlocks decode_blocks(const spool::RecordView& records, const spool::Clock& clock);

} // namespace smscope
