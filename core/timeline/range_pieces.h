#pragma once

#include "core/timeline/inside_index.h"

namespace smscope {

/// Columns [from, to), whose middles all lie in one range.
struct RangePiece {
    int from = 0;
    int to = 0;
    LanePlace range;
};

/// Which of a block's ranges its bar is split into. Its waits always are.
struct Splitting {
    bool prefers_phases = false; ///< Where it has turns too.
    double shortest = 0;         ///< A lane whose ranges are on average shorter is left out.
};

/// Cuts a stretch of columns into pieces, at a cost that follows the columns and not the ranges. What it
/// returns is in order, and lasts until its next call.
class PieceCutter {
public:
    explicit PieceCutter(const Columns& columns) : columns_(columns) {}

    std::span<const RangePiece> cut_lane(const InsideIndex& index, const RangeLane& lane, int from, int to);
    /// Of the lanes that stand for the block. A column goes to a wait, or else to the innermost range.
    std::span<const RangePiece> cut_block(const InsideIndex& index, std::uint32_t block, Splitting splitting,
                                          int from, int to);

private:
    void lay_over_block(std::span<const RangePiece> upper);

    Columns columns_;
    std::vector<RangePiece> of_lane_;
    std::vector<RangePiece> of_block_;
    std::vector<RangePiece> merged_;
};

/// The lane's range that holds `time`, or else the nearest within `tolerance`.
std::optional<LanePlace> range_near(const InsideIndex& index, const RangeLane& lane, double time,
                                    double tolerance);

} // namespace smscope
