// Each lane is drawn as one line of colours, a colour for each column, which the canvas repeats down the
// lane's height. The blocks of a slot are in order and never overlap, so the first in view is found by a
// search, and so is the next to draw after many that ended within one column. The cost follows the columns,
// not the blocks.

#include "app/paint/bands/row_painter.h"

#include "app/paint/bands/gallop.h"
#include "app/paint/bands/row_sampler.h"

#include <cmath>

namespace smscope {
namespace {

ColumnRange columnsOf(TimeWindow time, const Columns& columns) {
    const auto nearestEdge = [&](double moment) {
        return std::clamp(qRound((moment - columns.start) / columns.width), 0, columns.count);
    };
    return {nearestEdge(time.start), nearestEdge(time.end)};
}

/// Draws the bars of one lane after another.
class LanePainter {
public:
    LanePainter(const Painting& painting, const RowLayout& layout, const Timeline& timeline)
        : m_canvas(*painting.canvas), m_timeline(timeline), m_coloring(painting.coloring(timeline)),
          m_columns(painting.columns(0)),
          m_columnsPerPixel(m_columns.count / static_cast<double>(layout.scale.width)),
          m_fontPixels(painting.ink.fontPixels()), m_backdrop(painting.backdrop(m_columns)),
          m_colors(m_backdrop.size()) {}

    void paint(const QRectF& lane, const Slot& slot, TimeWindow stretch) {
        const ColumnRange range = columnsOf(stretch, m_columns);
        const int labelPixels = std::min(m_fontPixels - 1, static_cast<int>(lane.height() * 0.98));
        const bool labelsAreLegible = labelPixels >= 0.64 * m_fontPixels;
        std::copy(m_backdrop.begin() + range.from, m_backdrop.begin() + range.to,
                  m_colors.begin() + range.from);
        m_labels.clear();
        fillBars(slot, range, labelsAreLegible ? labelPixels * m_columnsPerPixel : INFINITY);
        m_canvas.line(lane, m_colors, {&range, 1});

        const double columnWidth = lane.width() / m_columns.count;
        for (const Label& label : m_labels) {
            const QRectF bar(lane.left() + label.from * columnWidth, lane.top(),
                             (label.to - label.from) * columnWidth, lane.height());
            m_canvas.number(bar, label.index, labelPixels, Coloring::inkOn(label.color));
        }
    }

private:
    struct Label {
        int from = 0;
        int to = 0;
        std::uint32_t index = 0;
        QRgb color = 0;
    };
    struct LaunchBlock {
        Block block;
        LaunchIndex launch = 0;
    };
    using Batch = std::array<LaunchBlock, 16>;

    /// The first block from `next` on that ends after the column's start.
    [[nodiscard]] Slot::const_iterator firstAfter(const Slot& slot, Slot::const_iterator next,
                                                  int column) const {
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
    std::span<const LaunchBlock> fetch(const Slot& slot, Slot::const_iterator next, Batch& batch) {
        const auto count = std::min<std::ptrdiff_t>(std::ssize(batch), slot.end() - next);
        for (std::ptrdiff_t i = 0; i < count; ++i) {
            const BlockRef ref = m_timeline.ref_of(next[i], m_lastLaunch);
            m_lastLaunch = ref.launch;
            batch[i] = {m_timeline.block(ref), ref.launch};
        }
        return std::span(batch).first(count);
    }

    /// Sets m_colors, and notes in m_labels the bars of at least `labelledWidth` columns.
    void fillBars(const Slot& slot, ColumnRange range, double labelledWidth) {
        const int gap = std::max(1, qRound(m_columnsPerPixel));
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
            for (const auto& [block, launch] : fetch(slot, next, batch)) {
                if (static_cast<double>(block.start) >= end) {
                    return;
                }
                const int from = std::min(nearestEdge(block.start), range.to - 1);
                to = std::max(nearestEdge(block.end), from + 1);
                const bool endsInView = static_cast<double>(block.end) <= end;
                const int drawnTo = endsInView && to - from >= 3 * gap ? to - gap : to;
                const QRgb color = m_coloring.blockColor(launch, block);
                std::fill(m_colors.begin() + from, m_colors.begin() + drawnTo, color);
                if (to - from >= labelledWidth) {
                    m_labels.push_back({from, drawnTo, block.index, color});
                }
                if (!endsInView) {
                    return;
                }
                ++next;
            }
        }
    }

    Canvas& m_canvas;
    const Timeline& m_timeline;
    const Coloring& m_coloring;
    const Columns m_columns;
    const double m_columnsPerPixel;
    const int m_fontPixels;
    const std::vector<QRgb> m_backdrop;
    std::vector<QRgb> m_colors;
    std::vector<Label> m_labels;
    size_t m_lastLaunch = 0; ///< The next block is likely to be of the same.
};

/// Draws rows' residency: as an area outside the bar stretches, and as shading under the bars within them.
class ResidencyPainter {
public:
    ResidencyPainter(const Painting& painting, const RowLayout& layout, const RowPane& pane,
                     size_t rowsInView)
        : m_painting(painting), m_layout(layout), m_pane(pane), m_coloring(painting.coloring(*pane.timeline)),
          m_columns(painting.columns(rowsInView * layout.panes.size())),
          m_sampler(*pane.timeline, m_columns, rowsInView), m_backdrop(painting.backdrop(m_columns)) {
        for (const TimeWindow stretch : pane.barStretches) {
            m_barColumns.push_back(columnsOf(stretch, m_columns));
        }
    }

    void paint(size_t position) {
        const bool shaded = m_layout.shadingHeight > 0 && !m_barColumns.empty();
        if (!m_pane.hasResidency && !shaded) {
            return;
        }
        const std::span<const Sample> samples = m_sampler.sample(m_pane.rows[position]);
        if (m_pane.hasResidency) {
            const double rule = m_layout.padding > 0 ? 1 : 0;
            const QRectF area = m_layout.rowRect(m_pane, position).adjusted(0, m_layout.padding, 0, -rule);
            m_painting.canvas->area(area, outsideBars(samples), m_painting.peak(), m_coloring, m_backdrop);
        }
        if (shaded) {
            m_colors = m_backdrop;
            shadeColumns(m_painting, m_coloring, samples, m_colors);
            m_painting.canvas->line(m_layout.shadingRect(m_pane, position), m_colors, m_barColumns);
        }
    }

private:
    std::span<const Sample> outsideBars(std::span<const Sample> samples) {
        if (m_barColumns.empty()) {
            return samples;
        }
        m_outsideBars.assign(samples.begin(), samples.end());
        for (const auto [from, to] : m_barColumns) {
            std::fill(m_outsideBars.begin() + from, m_outsideBars.begin() + to, Sample());
        }
        return m_outsideBars;
    }

    const Painting& m_painting;
    const RowLayout& m_layout;
    const RowPane& m_pane;
    const Coloring& m_coloring;
    const Columns m_columns;
    RowSampler m_sampler;
    const std::vector<QRgb> m_backdrop;
    std::vector<ColumnRange> m_barColumns;
    std::vector<QRgb> m_colors;
    std::vector<Sample> m_outsideBars;
};

} // namespace

void paintRows(const Painting& painting, const RowLayout& layout, const RowPane& pane) {
    const auto [first, last] = layout.rowsInView(pane);
    ResidencyPainter residency(painting, layout, pane, last - first);
    LanePainter lanes(painting, layout, *pane.timeline);
    painting.canvas->setClip(pane.plot);
    for (size_t position = first; position < last; ++position) {
        // With the SMs of many GPUs in view, most rows fall between two lines of pixels.
        if (!painting.canvas->shows(layout.rowRect(pane, position))) {
            continue;
        }
        painting.progress.check();
        residency.paint(position);
        const std::vector<Slot>& slots = pane.rowAt(position).slots;
        for (const BarStretch& stretch : pane.barStretches) {
            for (size_t slot = 0; slot < std::min(slots.size(), static_cast<size_t>(stretch.lanes)); ++slot) {
                lanes.paint(layout.laneRect(pane, position, slot, stretch.lanes), slots[slot], stretch);
            }
        }
    }
}

} // namespace smscope
