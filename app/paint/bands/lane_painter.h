#pragma once

#include "app/paint/bands/bar_line.h"
#include "app/paint/bands/row_layout.h"

#include <array>

namespace smscope {

/// The nearest edges of columns.
ColumnRange columnsOf(TimeWindow time, const Columns& columns);

/// What a line of a row starts as.
std::vector<QRgb> rowBackdrop(const Painting& painting, const RowLayout& layout, const Columns& columns);

/// Draws the bars of one slot after another. A slot's blocks are in order and never overlap, so the first in
/// view is found by a search, and so is the next to draw after many that ended within one column. The cost
/// follows the columns, not the blocks.
class LanePainter {
public:
    LanePainter(const Painting& painting, Canvas& canvas, const RowLayout& layout, const RowPane& pane);

    void paint(size_t position, size_t slot, const BarStretch& stretch);

private:
    struct LaunchBlock {
        Block block;
        LaunchIndex launch = 0;
        std::optional<BlockSketch> sketch; ///< If its bar is drawn from that.
    };
    using Batch = std::array<LaunchBlock, 16>;

    void paintBars(const BarShape& shape, const Slot& slot, ColumnRange range);
    /// The first block from `next` on that ends after the column's start.
    [[nodiscard]] Slot::const_iterator firstAfter(const Slot& slot, Slot::const_iterator next,
                                                  int column) const;
    std::span<const LaunchBlock> fetch(const Slot& slot, Slot::const_iterator next, Batch& batch);
    void addBars(const Slot& slot, ColumnRange range);
    [[nodiscard]] std::optional<BlockSketch> sketchOf(BlockRef ref) const;
    void addBlock(const LaunchBlock& fetched, ColumnRange bar);

    const RowLayout& m_layout;
    const RowPane& m_pane;
    const Timeline& m_timeline;
    const Coloring& m_coloring;
    BarLine m_line;
    const Columns& m_columns;
    PieceCutter m_cutter;
    QRgb m_background;
    bool m_isToned = false;  ///< Of bars with no gap between them, every other one is lighter.
    size_t m_lastLaunch = 0; ///< The next block is likely to be of the same.
};

} // namespace smscope
