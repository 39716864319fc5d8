#pragma once

#include "app/paint/bands/pane.h"

namespace smscope {

/// Blocks narrower than this, on average over their launch, are drawn as residency.
inline constexpr double minBarWidth = 5;

/// A stretch of the view in which blocks are drawn as bars. Elsewhere rows show residency.
struct BarStretch : TimeWindow {
    int lanes = 1; ///< The slots that each row makes room for.
};

struct RowPane : Pane {
    std::vector<BarStretch> barStretches;
    bool hasResidency = false; ///< Some launch in view lies outside them.

    /// The lanes at `time`; 0 where rows show residency.
    [[nodiscard]] int lanesAt(double time) const;
};

/// Where the rows of blocks lie. A row is an SM; from the top it has padding, a lane for each slot, its
/// shading and padding again. All panes scroll together.
struct RowLayout {
    TimeScale scale;
    std::vector<RowPane> panes; ///< The baseline's, if any, then the timeline's own.
    double rowHeight = 1;
    double padding = 0;
    double shadingHeight = 0; ///< Of the thin band of residency under a row's bars.
    double firstRow = 0;      ///< The position at the top of the plots.
    double visibleRows = 0;

    [[nodiscard]] const RowPane& ownPane() const { return panes.back(); }
    [[nodiscard]] double lanesHeight() const { return rowHeight - 2 * padding - shadingHeight; }
    /// Of the pane that has most.
    [[nodiscard]] size_t rowCount() const;
    [[nodiscard]] double maxFirstRow() const;
    /// Positions, from the first that can be seen to one past the last.
    [[nodiscard]] std::pair<size_t, size_t> rowsInView(const Pane& pane) const;

    [[nodiscard]] QRectF rowRect(const Pane& pane, size_t position) const;
    [[nodiscard]] QRectF laneRect(const Pane& pane, size_t position, size_t slot, int lanes) const;
    [[nodiscard]] QRectF shadingRect(const Pane& pane, size_t position) const;
    /// The block's bar, or its stretch of the row where that shows residency; empty when out of view.
    [[nodiscard]] QRectF blockRect(BlockRef ref) const;
};

} // namespace smscope
