#include "app/paint/bands/lane_painter.h"

#include "core/timeline/gallop.h"

#include <algorithm>

namespace smscope {

ColumnRange columnsOf(TimeWindow time, const Columns& columns) {
    const auto nearestEdge = [&](double moment) {
        return qRound(std::clamp<double>((moment - columns.start) / columns.width, 0, columns.count));
    };
    return {nearestEdge(time.start), nearestEdge(time.end)};
}

std::vector<QRgb> rowBackdrop(const Painting& painting, const RowLayout& layout, const Columns& columns) {
    return layout.showsRoom ? painting.roomBackdrop(columns) : painting.backdrop(columns);
}

LanePainter::LanePainter(const Painting& painting, Canvas& canvas, const RowLayout& layout,
                         const RowPane& pane)
    : m_layout(layout), m_pane(pane), m_timeline(*pane.timeline), m_coloring(painting.coloring(m_timeline)),
      m_line(painting, canvas, m_coloring, rowBackdrop(painting, layout, painting.columns(0)),
             layout.scale.width),
      m_columns(m_line.columns()), m_cutter(m_columns), m_background(painting.theme.background.rgb()) {}

void LanePainter::paint(size_t position, size_t slot, const BarStretch& stretch) {
    const Row& row = m_pane.rowAt(position);
    const ColumnRange range = columnsOf(stretch, m_columns);
    if (!m_layout.showsRoom) {
        const QRectF lane = m_layout.laneRect(m_pane, position, slot, stretch.lanes);
        m_isToned = slot % 2 == 1 && m_layout.lanesHeight() / stretch.lanes < leastPartedPitch;
        paintBars({lane, lane.height()}, row.slots[slot], range);
        return;
    }
    // A column belongs to the berth that holds its middle.
    const std::vector<Berth>& berths = row.berths[slot];
    auto next = berths.begin() + 1;
    for (int from = range.from, to = from; from < range.to; from = to) {
        const double middle = m_columns.edge(from) + m_columns.width / 2;
        next = gallop(next, berths.end(),
                      [&](const Berth& berth) { return static_cast<double>(berth.from) <= middle; });
        const double until = next == berths.end() ? stretch.end : static_cast<double>(next->from);
        to = std::clamp(columnsOf({middle, until}, m_columns).to, from + 1, range.to);

        const Berth& berth = next[-1];
        const QRectF box = m_layout.berthRect(m_pane, position, berth);
        m_isToned =
            slot % 2 == 1 && m_layout.lanesHeight() * berth.claim / Berth::whole_sm < leastPartedPitch;
        const double roomAbove = box.top() - m_layout.rowRect(m_pane, position).top();
        paintBars({.box = box,
                   .solidHeight = box.height() * berth.share / std::max<int>(berth.claim, 1),
                   .labelsAbove = stretch.lanes == 1 && roomAbove >= m_layout.fontPixels},
                  row.slots[slot], {from, to});
    }
}

void LanePainter::paintBars(const BarShape& shape, const Slot& slot, ColumnRange range) {
    if (range.from < range.to) {
        m_line.begin(shape, m_pane.plot);
        addBars(slot, range);
        m_line.draw();
    }
}

Slot::const_iterator LanePainter::firstAfter(const Slot& slot, Slot::const_iterator next, int column) const {
    const double time = m_columns.edge(column);
    const auto hasEnded = [&](BlockId id) {
        return static_cast<double>(m_timeline.block(m_timeline.ref_of(id, m_lastLaunch)).end) <= time;
    };
    if (next == slot.begin()) {
        return std::partition_point(next, slot.end(), hasEnded);
    }
    return gallop(next, slot.end(), hasEnded);
}

/// A slot's blocks lie far apart in memory. A loop this short lets the processor wait for many at once.
std::span<const LanePainter::LaunchBlock> LanePainter::fetch(const Slot& slot, Slot::const_iterator next,
                                                             Batch& batch) {
    const auto count = std::min<std::ptrdiff_t>(std::ssize(batch), slot.end() - next);
    for (std::ptrdiff_t i = 0; i < count; ++i) {
        const BlockRef ref = m_timeline.ref_of(next[i], m_lastLaunch);
        m_lastLaunch = ref.launch;
        batch[i].block = m_timeline.block(ref);
        batch[i].launch = ref.launch;
        if (m_coloring.byPhase()) {
            batch[i].sketch = sketchOf(ref);
        }
    }
    return std::span(batch).first(count);
}

std::optional<BlockSketch> LanePainter::sketchOf(BlockRef ref) const {
    const BlockSummary& summary = m_timeline.block_summary(ref.launch);
    const bool barsAreNarrow = summary.mean_duration <= BlockSketch::cell_count * m_columns.width;
    if (!barsAreNarrow || !summary.inside || summary.inside->sketches().empty()) {
        return std::nullopt;
    }
    return summary.inside->sketches()[ref.position];
}

void LanePainter::addBars(const Slot& slot, ColumnRange range) {
    const int gap = m_line.gap();
    const double columnsPerTick = 1 / m_columns.width;
    const auto nearestEdge = [&](Ticks time) {
        const double column = (static_cast<double>(time) - m_columns.start) * columnsPerTick + 0.5;
        return static_cast<int>(std::clamp<double>(column, range.from, range.to));
    };
    const double end = m_columns.edge(range.to);
    Batch batch;
    int to = range.from;
    for (auto next = firstAfter(slot, slot.begin(), to); next != slot.end();
         next = firstAfter(slot, next, to)) {
        for (const LaunchBlock& fetched : fetch(slot, next, batch)) {
            const Block& block = fetched.block;
            if (static_cast<double>(block.start) >= end) {
                return;
            }
            const int from = std::min(nearestEdge(block.start), range.to - 1);
            to = std::max(nearestEdge(block.end), from + 1);
            const bool endsInView = static_cast<double>(block.end) <= end;
            addBlock(fetched, {from, endsInView && to - from >= 3 * gap ? to - gap : to});
            if (!endsInView) {
                return;
            }
            ++next;
        }
    }
}

void LanePainter::addBlock(const LaunchBlock& fetched, ColumnRange bar) {
    const auto& [block, launch, sketch] = fetched;
    const QRgb own = m_coloring.blockColor(launch, block);
    const QRgb color = m_isToned ? blendPixel(m_background, own, 190) : own;
    m_line.addBar(bar, color);
    const InsideIndex* inside = m_timeline.block_summary(launch).inside.get();
    const TimeRange time{block.start, block.end};
    if (sketch && static_cast<double>(time.length()) <= BlockSketch::cell_count * m_columns.width) {
        m_line.addSketch(*inside, *sketch, time, bar);
        return;
    }
    std::span<const RangePiece> pieces;
    if (inside != nullptr) {
        // A phase's colour says something even where the phases cannot be told apart.
        const bool byPhase = m_coloring.byPhase();
        const Splitting splitting{.prefers_phases = byPhase,
                                  .shortest = byPhase ? 0 : m_line.shortestPiece()};
        pieces = m_cutter.cut_block(*inside, block.index, splitting, bar.from, bar.to);
        m_line.addPieces(*inside, pieces, byPhase ? std::nullopt : std::optional(color));
    }
    if (pieces.empty() && m_columns.column_at(block.start) > bar.from - 1) {
        m_line.addStart(bar, color);
    }
    // Beside numbered turns, the block's own number would read as one more.
    if (pieces.size() == 1 && pieces.front().range.lane->kind == RangeLane::Kind::waits) {
        m_line.addNumber({pieces.front().to, bar.to}, block.index);
    } else if (pieces.empty()) {
        m_line.addNumber(bar, block.index);
    }
}

} // namespace smscope
