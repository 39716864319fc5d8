#pragma once

#include "core/trace/shared_text.h"
#include "core/trace/ticks.h"

#include <span>
#include <vector>

// What happened inside a launch's blocks. Warps and ranges lie in two flat lists for the whole launch and
// name their block, so a block pays nothing for having none, and a block's own are found by binary search.

namespace smscope {

/// One warp's life, over [start, end).
struct Warp {
    Ticks start = 0;
    Ticks end = 0;
    std::uint32_t block = 0; ///< Its block's Block::index.
    std::uint16_t index = 0; ///< Within the block.

    bool operator==(const Warp&) const = default;
};

/// What a range is. A launch has few of these, and many ranges of each.
struct RangeLabel {
    enum class Kind {
        turn,            ///< One pass of an outermost loop.
        phase,           ///< Named by the kernel's author. A mark is a phase of no length.
        dependency_wait, ///< For the launch before, in a programmatic dependent launch.
    };

    Kind kind = Kind::phase;
    SharedText name; ///< A phase's name, or where a turn's loop is in the source.

    bool operator==(const RangeLabel&) const = default;
};

/// A stretch of one warp's work, over [start, end). A warp's ranges may nest.
struct WarpRange {
    static constexpr std::uint16_t whole_block = UINT16_MAX;
    static constexpr std::int64_t no_number = INT64_MIN;

    Ticks start = 0;
    Ticks end = 0;
    std::uint32_t block = 0;         ///< Its block's Block::index.
    std::uint16_t warp = 0;          ///< Its warp's Warp::index, or whole_block.
    std::uint16_t label = 0;         ///< Index into Inside::labels.
    std::int64_t number = no_number; ///< Such as the tile. Not std::optional, which would add a quarter.

    bool operator==(const WarpRange&) const = default;
};

static_assert(sizeof(Warp) == 24 && sizeof(WarpRange) == 32, "A launch may have ten million of each.");

/// Either list may be empty. Once sorted, as normalize_times() leaves them, both are in order of block and
/// then warp; a warp's ranges are in order of start, the outer before the inner.
struct Inside {
    std::vector<Warp> warps;
    std::vector<WarpRange> ranges;
    std::vector<RangeLabel> labels;
    std::int64_t dropped_ranges = 0; ///< That ran, but were not kept.

    [[nodiscard]] bool empty() const { return warps.empty() && ranges.empty(); }
    /// The value for WarpRange::label; adds the label if it is new. Linear in the labels.
    std::uint16_t label_index(const RangeLabel& label);

    void sort();
    /// These need the lists sorted, and take logarithmic time. `block` is a Block::index.
    [[nodiscard]] std::span<const Warp> warps_of(std::uint32_t block) const;
    [[nodiscard]] std::span<const WarpRange> ranges_of(std::uint32_t block) const;

    bool operator==(const Inside&) const = default;
};

} // namespace smscope
