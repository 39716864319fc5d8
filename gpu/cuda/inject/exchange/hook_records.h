#pragma once

#include <cstdint>

// What the hooks write on the GPU, and how they are told where. nvcc compiles this too.
namespace smscope::hooks {

/// A record is one per block, at its linear index, and all zero until the block starts. It is the first
/// 1, 2 or 4 words of this: the cycle counter is left out where ends are inferred and the timer is fine.
struct BlockRecord {
    unsigned long long start; ///< From the top: %globaltimer, %smid, and %warpid of the first warp.
    unsigned long long start_clock;
    unsigned long long end_timer;
    unsigned long long end_clock;
};
inline constexpr int slot_bits = 6;
inline constexpr int sm_bits = 10;
inline constexpr int timer_shift = slot_bits + sm_bits;

// A hook's one argument packs all that it needs, so that a launch costs no copy to the GPU:
//   bits 0-1   a Target
//   bits 2-7   the logarithm of a table's size, or of a record's words
//   bits 8-48  the address
//   bits 49-63 the low bits of the launch's %gridid, which keep out kernels that the GPU itself launches
enum class Target : unsigned { table, first_block, starts, starts_and_ends };
inline constexpr int size_shift = 2;
inline constexpr unsigned long long address_unit = 256;
inline constexpr int grid_id_shift = 49;
inline constexpr unsigned long long address_mask = (1ULL << grid_id_shift) - address_unit;
/// A table of no size. It is not null, so that it replaces whatever the last launch was given.
inline constexpr unsigned long long record_nothing = address_unit;

/// The nodes of a graph share one argument, and a root node may still see that of the graph's last launch.
/// So theirs never changes: it has the address of an array of cells, and a cell's index in place of the
/// %gridid. The cell, written in stream order, has the argument of this launch's table.
inline constexpr unsigned graph_cells = 1U << (64 - grid_id_shift);
inline constexpr unsigned long long through_cell = 1U << size_shift;

/// A graph's table is open-addressed, and gives each node's own argument by its %gridid.
struct alignas(16) NodeEntry {
    unsigned long long key; ///< %gridid + 1; 0 for a free entry.
    unsigned long long argument;
};

} // namespace smscope::hooks
