#pragma once

#include <cstdint>

// What the hooks write on the GPU, and how they are told where. nvcc compiles this too.
namespace smscope::spool {

inline constexpr int timer_bits = 56;
inline constexpr int clock_bits = 48;

/// One per block, at its linear index. All zero until the block starts.
struct alignas(16) BlockStart {
    unsigned long long timer_and_slot; ///< %globaltimer << 8 | %warpid of the block's first warp.
    unsigned long long clock_and_sm;   ///< clock64 << 16 | %smid.
};

struct BlockStartAndEnd {
    BlockStart start;
    unsigned long long end_timer;
    unsigned long long end_clock;
};

// A hook's one argument packs all that it needs, so that a launch costs no copy to the GPU:
//   bits 0-1   a Target
//   bits 2-7   for a table, the logarithm of its size
//   bits 8-48  the address
//   bits 49-63 the low bits of the launch's %gridid, which keep out kernels that the GPU itself launches
enum class Target : unsigned { table, first_block, starts, starts_and_ends };
inline constexpr unsigned long long address_unit = 256;
inline constexpr int grid_id_shift = 49;
inline constexpr unsigned long long address_mask = (1ULL << grid_id_shift) - address_unit;
/// A table of no size. It is not null, so that it replaces whatever the last launch was given.
inline constexpr unsigned long long record_nothing = address_unit;

/// The nodes of a graph share one argument: an open-addressed table of their own, keyed by %gridid.
struct alignas(16) NodeEntry {
    unsigned long long key; ///< %gridid + 1; 0 for a free entry.
    unsigned long long argument;
};

} // namespace smscope::spool
