#pragma once

#include "core/timeline/launch_profile.h"

#include <array>

namespace smscope {

/// Ranges of one warp that are of one kind and never overlap, in order of time. A range that lies within
/// another, or crosses it, is in a further lane.
struct RangeLane {
    enum class Kind : std::uint8_t { turns, phases, marks, waits };

    std::uint32_t first = 0; ///< For InsideIndex alone.
    std::uint32_t count = 0;
    float mean_length = 0;
    std::uint16_t warp = 0;
    Kind kind = Kind::turns;
};

/// A range, as the one at `place` in its lane.
struct LanePlace {
    const RangeLane* lane = nullptr;
    size_t place = 0;
};

/// One block's lanes, and those of them that stand for the whole block.
struct BlockLanes {
    std::span<const RangeLane> all;    ///< By warp, then by kind, then from the outermost.
    std::span<const RangeLane> turns;  ///< Of its leading warp: see leading_warp_ranges().
    std::span<const RangeLane> phases; ///< Of the block as a whole, or else of the warp that has most.
    std::span<const RangeLane> waits;  ///< One lane, of the warp that waited longest.

    /// Those that its bar is split into: its turns or its phases, whichever it has.
    [[nodiscard]] std::span<const RangeLane> splitting(bool prefers_phases) const {
        return turns.empty() || (prefers_phases && !phases.empty()) ? phases : turns;
    }
};

/// A block at a glance: its time in equal cells, each with the WarpRange::label that its bar, coloured by
/// phase, has at the cell's middle. A narrow bar is drawn from this, since finding its ranges would cost
/// several waits for memory.
struct BlockSketch {
    static constexpr int cell_count = 32;
    static constexpr std::uint8_t no_label = UINT8_MAX;

    std::array<std::uint8_t, cell_count> cells;
};

/// What is inside one launch's blocks, indexed for drawing. Building is linear, and takes 4 bytes a range,
/// 16 a lane, 10 a warp and 32 a sketch.
class InsideIndex {
public:
    /// Ranges that nest deeper than this within their kind are in no lane.
    static constexpr size_t max_depth = 16;

    /// Keeps a reference to `inside`. `label_numbers` is by WarpRange::label.
    InsideIndex(const Inside& inside, std::span<const Block> blocks, std::vector<size_t> label_numbers);

    [[nodiscard]] const Inside& inside() const { return inside_; }
    /// `block` is a Block::index. Logarithmic at worst.
    [[nodiscard]] BlockLanes lanes_of(std::uint32_t block) const;
    /// Of the lane's ranges in Inside::ranges, ascending.
    [[nodiscard]] std::span<const std::uint32_t> positions(const RangeLane& lane) const {
        return std::span(positions_).subspan(lane.first, lane.count);
    }
    [[nodiscard]] size_t position(LanePlace at) const { return positions_[at.lane->first + at.place]; }
    [[nodiscard]] const WarpRange& range(LanePlace at) const { return inside_.ranges[position(at)]; }
    /// The reverse of position().
    [[nodiscard]] std::optional<LanePlace> locate(size_t position) const;
    /// A place in Timeline::range_labels().
    [[nodiscard]] size_t label_number(const WarpRange& range) const { return label_numbers_[range.label]; }
    /// Those of all the launch's labels.
    [[nodiscard]] const std::vector<size_t>& label_numbers() const { return label_numbers_; }

    /// By the blocks' positions. Empty unless thousands of blocks, and most of them, have phases.
    [[nodiscard]] const std::vector<BlockSketch>& sketches() const { return sketches_; }

    /// Over the outermost lanes that stand for blocks; 0 where there are none.
    [[nodiscard]] double mean_turn() const { return mean_turn_; }
    [[nodiscard]] double mean_phase() const { return mean_phase_; }
    [[nodiscard]] bool has_waits() const { return has_waits_; }
    /// The position among the launch's blocks of the one that ends last, of those with something inside.
    [[nodiscard]] size_t last_block() const { return last_block_; }
    [[nodiscard]] bool knows_inside_of(std::uint32_t block) const;

    /// How many warps were running, how many blocks ran whose warps are not known, and how many blocks
    /// waited for the launch before.
    [[nodiscard]] const LaunchProfile& warps() const { return warps_; }
    [[nodiscard]] const LaunchProfile& blocks_without_warps() const { return blocks_without_warps_; }
    [[nodiscard]] const LaunchProfile& waiting_blocks() const { return waiting_blocks_; }

private:
    static constexpr std::uint32_t no_lane = UINT32_MAX;

    /// All but `block` are indices into lanes_.
    struct Entry {
        std::uint32_t block = 0;
        std::uint32_t first_lane = 0;
        std::uint32_t turns = no_lane;
        std::uint32_t phases = no_lane;
        std::uint32_t waits = no_lane;
    };
    class LaneBuilder;

    void choose_leading_lanes(Entry& entry, std::span<const WarpRange> of_block) const;
    void summarize_leading_lanes();
    void sketch_blocks(std::span<const Block> blocks);
    void summarize_warps(std::span<const Block> blocks);

    const Inside& inside_;
    std::vector<size_t> label_numbers_;
    std::vector<std::uint32_t> positions_; ///< Lane after lane.
    std::vector<RangeLane> lanes_;
    std::vector<Entry> entries_; ///< Of the blocks that have ranges, in order.
    std::vector<BlockSketch> sketches_;
    double mean_turn_ = 0;
    double mean_phase_ = 0;
    bool has_waits_ = false;
    size_t last_block_ = 0;
    LaunchProfile warps_;
    LaunchProfile blocks_without_warps_;
    LaunchProfile waiting_blocks_;
};

} // namespace smscope
