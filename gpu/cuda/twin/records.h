#pragma once

// What a twin writes, how a launch is told where to write it, and how it is read back.
//
// A record belongs to a block or to a warp. It has 8 bytes for the start, with the SM and the launch's tag,
// and 8 for the end. At the depth of loops the warp's inner stamps follow, of 8 bytes each. The log of
// a kernel's phases lies behind the last record.

#include "gpu/cuda/twin/phase_log.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace smscope::twin {

enum class Depth : std::uint8_t {
    blocks, ///< Each block's SM, its first warp's start and its last warp's end.
    warps,  ///< The same for each warp.
    loops,  ///< Warps, the turns of outermost loops, and waits for the previous launch.
};

/// A tag tells a launch's stamps from whatever lay in its memory before. Tags run from 1 to this. Memory
/// starts as zeros, and must be zeroed again before a tag is used on it a second time: a ring can take the
/// number of its lap.
inline constexpr std::uint32_t last_tag = 1023;

/// A launch's records start at a multiple of this, and their size is one too.
inline constexpr std::uint32_t record_alignment = 16;

/// How one launch's records lie in memory. Plain data, which may be stored beside them.
struct RecordLayout {
    std::uint64_t blocks = 0;
    std::uint32_t warps_per_block = 1;
    std::uint32_t stamp_budget = 0; ///< Twin::stamp_budget
    Depth depth = Depth::blocks;
    PhaseLog phases; ///< Without its address.

    /// The bytes of one block's record at the depth of blocks, else of one warp's.
    [[nodiscard]] std::uint32_t record_bytes() const;
    [[nodiscard]] std::uint64_t records() const;
    [[nodiscard]] std::uint64_t phases_offset() const { return records() * record_bytes(); }
    [[nodiscard]] std::uint64_t bytes() const { return phases_offset() + phases.bytes(); }
};

/// The parameter that a twin takes after its original's. It takes only the first Twin::added.bytes.
struct AddedParameter {
    std::uint64_t records = 0;
    std::uint32_t tag_bits = 0;
    std::uint32_t last_record = 0; ///< The stubs write no further, whatever the grid.
    std::uint32_t warps_per_block = 0;
    std::uint32_t unused = 0;

    // Only for a kernel with phases.
    std::uint64_t padding = 0;
    PhaseLog phases;
};
inline constexpr std::uint32_t added_bytes_without_phases = offsetof(AddedParameter, padding);
static_assert(added_bytes_without_phases == 24 && offsetof(AddedParameter, phases) % sizeof(PhaseLog) == 0);

/// `records` is the device address of `layout.bytes()` bytes, which must be under 64 GiB.
[[nodiscard]] AddedParameter added_parameter(const RecordLayout& layout, std::uint64_t records,
                                             std::uint32_t tag);

struct BlockTimes {
    std::uint32_t block = 0; ///< x + grid.x * (y + grid.y * z)
    std::uint32_t sm = 0;
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;
};

struct WarpTimes {
    std::uint32_t block = 0;
    std::uint32_t warp = 0;
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;
    std::uint32_t turns = 0; ///< Those past the budget included.
};

enum class IntervalKind : std::uint8_t { turn, dependency_wait };

/// A stretch of one warp's life. A wait may lie inside a turn.
struct Interval {
    std::uint32_t block = 0;
    std::uint16_t warp = 0;
    std::uint16_t site = 0; ///< An index into Twin::sites.
    IntervalKind kind = IntervalKind::turn;
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;
};

/// Each list is in the order of block, warp and start.
struct LaunchRecords {
    std::vector<BlockTimes> blocks;
    std::vector<WarpTimes> warps;
    std::vector<Interval> intervals;
    std::uint64_t unstarted_blocks = 0;  ///< Cancelled by cluster launch control, or never run.
    std::uint64_t unfinished_blocks = 0; ///< Still running when they were read, or stopped by a fault.
    std::uint64_t turns_past_budget = 0; ///< Counted in WarpTimes::turns, but with no Interval.
};

/// Reads one launch's records. Times are %globaltimer's. Blocks that `bytes` is too short to hold count as
/// unstarted, and one that lasted over 36 minutes as unfinished.
[[nodiscard]] LaunchRecords decode(const RecordLayout& layout, std::span<const std::byte> bytes,
                                   std::uint32_t tag);

} // namespace smscope::twin
