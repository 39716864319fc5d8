#pragma once

#include "app/paint/picture/painting.h"
#include "core/timeline/range_pieces.h"

namespace smscope {

/// Splits the lines of a strip into turns or phases, where those are wide enough. A line has no room for
/// several blocks, so it shows those of the lowest slot that has any.
class StripPieces {
public:
    /// `shortest` is the least length, in ticks, of a turn or phase that can be seen.
    StripPieces(const Timeline& timeline, const Coloring& coloring, const Columns& columns, double shortest);

    [[nodiscard]] bool splitsAny() const { return m_from < m_to; }
    /// `colors` holds the row's shades.
    void split(const Row& row, std::span<QRgb> colors);

private:
    void splitBlock(BlockRef ref, int from, int to, std::span<QRgb> colors);

    const Timeline& m_timeline;
    const Coloring& m_coloring;
    Columns m_columns;
    Splitting m_splitting;
    PieceCutter m_cutter;
    int m_from = 0; ///< The columns that hold all launches that can be split.
    int m_to = 0;
    std::vector<QRgb> m_shades;
};

} // namespace smscope
