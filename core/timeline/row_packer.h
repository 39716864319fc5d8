#pragma once

#include "core/timeline/berth_planner.h"

#include <queue>

namespace smscope {

/// A block with all that packing needs of it, so that a row's blocks lie together in memory.
struct RowBlock {
    Ticks start = 0;
    Ticks end = 0;
    BlockId id = 0;
    std::uint32_t launch = 0;
};

/// Fills in rows from their blocks, one row after another.
///
/// A GPU does not tell which slot a block had, so the packer replays the SM: it goes through the blocks in
/// order of start, first retires those that have ended by then, and gives the newcomer the lowest free slot.
/// That needs no more slots than the most blocks resident at once. Each start and end is also a step of the
/// row's residency, whose owner is, roughly, the launch with the most resident blocks.
class RowPacker {
public:
    explicit RowPacker(const Timeline& timeline);

    /// Sorts `blocks` by start, and gives the row its slots, berths and residency.
    void pack(std::vector<RowBlock>& blocks, Row& row);
    /// Gives a packed row of warps new slots, so that each holds those of one SIMD.
    void split_by_simd(const Timeline& timeline, const std::vector<RowBlock>& warps, Row& row);

    /// The highest slot given to the launch in any row so far, plus one.
    [[nodiscard]] int slots_used(LaunchIndex launch) const { return launches_[launch].slots_used; }

private:
    struct LaunchState {
        int weight = 0; ///< What one block adds to residency, in the timeline's metric.
        BerthPlanner::Size size;
        int resident = 0;
        int slots_used = 0;
    };
    struct Resident {
        Ticks end = 0;
        int slot = 0;
        std::uint32_t launch = 0;

        bool operator>(const Resident& other) const { return end > other.end; }
    };
    template <typename T>
    using LeastFirst = std::priority_queue<T, std::vector<T>, std::greater<>>;

    /// Returns the block's slot.
    int admit(const RowBlock& block, Row& row);
    void retire_until(Ticks time, Row& row);
    void consider_as_owner(std::uint32_t launch);
    void note_step(Ticks time, Row& row);

    bool plans_berths_;
    BerthPlanner planner_;
    std::vector<LaunchState> launches_;
    LeastFirst<Resident> residents_;
    LeastFirst<int> free_slots_;
    std::vector<size_t> slot_sizes_;
    std::vector<int> slot_of_; ///< By position among the row's blocks.
    int level_ = 0;            ///< The residency so far: the weights of the resident blocks.
    std::uint32_t owner_ = 0;
    std::uint32_t guest_ = 0; ///< Another launch that is resident, if there is one.
    bool had_guests_ = false; ///< At the last step.
};

} // namespace smscope
