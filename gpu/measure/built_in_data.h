#pragma once

// What the built-in workloads' data and results are, in every back end.

#include "core/trace/trace.h"

namespace smscope {

struct BufferSizes {
    size_t input = 0;
    size_t output = 0;
};

/// In bytes, for a problem of size `n`.
BufferSizes buffer_sizes(const std::string& workload, size_t n);

/// Sets the launch's result from the count that the workload's check left.
void judge_built_in(unsigned wrong_outputs, const BufferSizes& sizes, LaunchTrace& launch);

/// For `scratch`, whose pool has a slot for each SM or for each resident block.
unsigned scratch_slots_per_sm(std::string_view variant, const BlockShape& compiled, const Device& device);
size_t scratch_pool_bytes(const Launch& resolved, unsigned slots);
Note scratch_pool_note(const Launch& resolved, unsigned slots);

} // namespace smscope
