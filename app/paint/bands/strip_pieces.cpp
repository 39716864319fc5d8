#include "app/paint/bands/strip_pieces.h"

#include "app/paint/bands/lane_painter.h"
#include "core/timeline/gallop.h"

#include <algorithm>

namespace smscope {

StripPieces::StripPieces(const Timeline& timeline, const Coloring& coloring, const Columns& columns,
                         double shortest)
    : m_timeline(timeline), m_coloring(coloring), m_columns(columns),
      m_splitting{.prefers_phases = coloring.byPhase(), .shortest = shortest}, m_cutter(columns),
      m_from(columns.count) {
    for (const LaunchIndex launch : timeline.launches_with_inside()) {
        const InsideIndex& index = *timeline.block_summary(launch).inside;
        const TimeRange time = timeline.launches()[launch].time;
        const auto [from, to] = columnsOf(TimeWindow::of(time), columns);
        if (std::max(index.mean_turn(), index.mean_phase()) >= shortest && from < to) {
            m_from = std::min(m_from, from);
            m_to = std::max(m_to, to);
        }
    }
}

void StripPieces::split(const Row& row, std::span<QRgb> colors) {
    if (!splitsAny()) {
        return;
    }
    constexpr size_t mostSlots = 4;
    m_shades.assign(colors.begin(), colors.end());
    for (size_t number = std::min(row.slots.size(), mostSlots); number-- > 0;) {
        const Slot& slot = row.slots[number];
        auto next = slot.begin();
        for (int done = m_from; done < m_to; ++next) {
            next = gallop(next, slot.end(), [&](BlockId id) {
                return m_columns.column_at(m_timeline.block(m_timeline.ref_of(id)).end) <= done + 0.5;
            });
            if (next == slot.end()) {
                break;
            }
            const BlockRef ref = m_timeline.ref_of(*next);
            const Block& block = m_timeline.block(ref);
            const auto [from, to] = columnsOf(TimeWindow::of({block.start, block.end}), m_columns);
            splitBlock(ref, from, to, colors);
            done = std::max(to, done + 1);
        }
    }
}

void StripPieces::splitBlock(BlockRef ref, int from, int to, std::span<QRgb> colors) {
    const InsideIndex* index = m_timeline.block_summary(ref.launch).inside.get();
    if (index == nullptr) {
        return;
    }
    for (const RangePiece& piece :
         m_cutter.cut_block(*index, m_timeline.block(ref).index, m_splitting, from, to)) {
        // The shades tell of waiting already, and of whatever else works on the SM meanwhile.
        if (piece.range.lane->kind == RangeLane::Kind::waits) {
            continue;
        }
        // Its middle, since a block's first and last columns are only partly covered.
        const QRgb shade = m_shades[(piece.from + piece.to) / 2];
        const QRgb color = m_coloring.rangeColor(
            *index, piece.range, m_coloring.byPhase() ? std::nullopt : std::optional(shade), true);
        std::fill(colors.begin() + piece.from, colors.begin() + piece.to, color);
    }
}

} // namespace smscope
