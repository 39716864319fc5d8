#pragma once

#include "core/trace/trace.h"

namespace smscope {

/// Appends `count` blocks of a launch, from `first`, as one run of columns.
void encode_block_run(std::string& bytes, size_t launch_index, const LaunchTrace& launch, size_t first,
                      size_t count);

/// Adds every run in `bytes` to its launch, and returns how many blocks that was.
size_t decode_block_runs(std::string_view bytes, std::vector<LaunchTrace>& launches);

} // namespace smscope
