#pragma once

#include "core/trace/trace.h"
#include "gpu/record/spool/format.h"

#include <string_view>

namespace smscope {

/// The bytes that the hooks fill for a launch.
size_t record_bytes(spool::Hooks hooks, std::int64_t blocks);

struct DecodedBlocks {
    /// Those that started, in %globaltimer time. Each has its first warp's hardware slot as its `lane`.
    std::vector<Block> blocks;
    bool has_ends = false; ///< For every one of them.
    double clock_mhz = 0;
};

/// Places one launch's records by both clocks. `clock` is any reading from the same GPU and run.
DecodedBlocks decode_blocks(std::string_view records, spool::Hooks hooks, const spool::Clock& clock);

} // namespace smscope
