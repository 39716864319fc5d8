#include "app/paint/describe.h"
#include "app/paint/frame.h"
#include "app/paint/gallop.h"

#include <cmath>

namespace smscope {
namespace {

class RowPainter {
public:
    RowPainter(const Painting& frame, const Pane& pane, size_t rowsInView)
        : m_frame(frame), m_pane(pane), m_timeline(*pane.timeline), g(frame.geometry),
          m_coloring(frame.scene, g, m_timeline),
          m_coarse(columnsOver(g.window, frame.canvas.columns(rowsInView * g.panes.size()))),
          m_fine(columnsOver(g.window, frame.canvas.columns(0))), m_sampler(m_timeline, m_coarse, rowsInView),
          m_coarseBackdrop(frame.backdrop(m_coarse.count)), m_fineBackdrop(frame.backdrop(m_fine.count)) {
        for (const TimeWindow open : pane.open) {
            m_openCoarse.push_back(columnsOf(open, m_coarse));
            m_openFine.push_back(columnsOf(open, m_fine));
        }
    }

    void paint(size_t position) {
        const size_t row = m_pane.rows[position];
        const bool shaded = g.bandHeight > 0 && !m_pane.open.empty();
        const std::span<const Sample> samples =
            m_pane.hasResidency || shaded ? m_sampler.sample(row) : std::span<const Sample>();
        if (m_pane.hasResidency) {
            paintResidency(g.rowRect(m_pane, position), samples);
        }
        if (shaded) {
            m_colors = m_coarseBackdrop;
            shadeColumns(m_frame, m_coloring, samples, m_colors);
            m_frame.canvas.line(g.bandRect(m_pane, position), m_colors, m_openCoarse);
        }
        const std::vector<Slot>& slots = m_timeline.rows()[row].slots;
        for (size_t i = 0; i < m_pane.open.size(); ++i) {
            const int lanes = m_pane.open[i].lanes;
            for (size_t slot = 0; slot < std::min(slots.size(), static_cast<size_t>(lanes)); ++slot) {
                paintLane(g.laneRect(m_pane, position, slot, lanes), slots[slot], m_openFine[i]);
            }
        }
    }

private:
    struct Label {
        int from = 0;
        int to = 0;
        std::uint32_t index = 0;
        QRgb fill = 0;
    };

    static ColumnRange columnsOf(TimeWindow time, const Columns& columns) {
        const auto at = [&](double t) {
            return std::clamp(qRound((t - columns.start) / columns.width), 0, columns.count);
        };
        return {at(time.start), at(time.end)};
    }

    void paintResidency(QRectF rect, std::span<const Sample> samples) {
        if (!m_openCoarse.empty()) {
            m_closed.assign(samples.begin(), samples.end());
            for (const auto [from, to] : m_openCoarse) {
                std::fill(m_closed.begin() + from, m_closed.begin() + to, Sample());
            }
            samples = m_closed;
        }
        m_frame.canvas.area(rect.adjusted(0, g.rowPadding, 0, g.rowPadding > 0 ? -1 : 0), samples,
                            m_frame.peak(), m_coloring, m_coarseBackdrop);
    }

    void paintLane(const QRectF& lane, const Slot& slot, ColumnRange open) {
        m_labelPixels = std::min(m_frame.scene.fontPixels - 1, static_cast<int>(lane.height() * 0.98));
        m_labelPixels = m_labelPixels >= 0.64 * m_frame.scene.fontPixels ? m_labelPixels : 0;
        m_colors.resize(m_fineBackdrop.size());
        std::copy(m_fineBackdrop.begin() + open.from, m_fineBackdrop.begin() + open.to,
                  m_colors.begin() + open.from);
        m_labels.clear();
        fillBars(slot, open);
        m_frame.canvas.line(lane, m_colors, {&open, 1});
        const double perColumn = lane.width() / m_fine.count;
        for (const Label& label : m_labels) {
            m_frame.canvas.number({lane.left() + label.from * perColumn, lane.top(),
                                   (label.to - label.from) * perColumn, lane.height()},
                                  label.index, m_labelPixels, Coloring::inkOn(label.fill));
        }
    }

    void fillBars(const Slot& slot, ColumnRange open) {
        auto next = slot.begin();
        const double perPixel = m_fine.count / static_cast<double>(g.width);
        const int gap = std::max(1, qRound(perPixel));
        const double labelled = m_labelPixels > 0 ? m_labelPixels * perPixel : INFINITY;
        const double perTick = 1 / m_fine.width;
        const auto columnAt = [&](Ticks time) {
            const double column = (static_cast<double>(time) - m_fine.start) * perTick + 0.5;
            return static_cast<int>(std::clamp<double>(column, open.from, open.to));
        };
        const auto skipTo = [&](int column) {
            const double time = m_fine.edge(column);
            const auto isBefore = [&](BlockId id) {
                return static_cast<double>(m_timeline.block(m_timeline.ref_of(id, m_launch)).end) <= time;
            };
            next = next == slot.begin() ? std::partition_point(next, slot.end(), isBefore)
                                        : gallop(next, slot.end(), isBefore);
        };

        const double end = m_fine.edge(open.to);
        skipTo(open.from);
        while (next != slot.end()) {
            // Gathered first, since a loop this short lets the processor wait for many blocks at once.
            std::array<std::pair<Block, size_t>, 16> batch;
            const auto count = std::min<std::ptrdiff_t>(std::ssize(batch), slot.end() - next);
            for (std::ptrdiff_t i = 0; i < count; ++i) {
                const BlockRef ref = m_timeline.ref_of(next[i], m_launch);
                m_launch = ref.launch;
                batch[i] = {m_timeline.block(ref), ref.launch};
            }
            int to = open.from;
            for (const auto& [block, launch] : std::span(batch).first(count)) {
                if (static_cast<double>(block.start) >= end) {
                    return;
                }
                const int from = std::min(columnAt(block.start), open.to - 1);
                to = std::max(columnAt(block.end), from + 1);
                const bool endsInView = static_cast<double>(block.end) <= end;
                const QRgb fill = m_coloring.blockColor(launch, block);
                const int drawnTo = endsInView && to - from >= 3 * gap ? to - gap : to;
                std::fill(m_colors.begin() + from, m_colors.begin() + drawnTo, fill);
                if (to - from >= labelled) {
                    m_labels.push_back({from, drawnTo, block.index, fill});
                }
                if (!endsInView) {
                    return;
                }
                ++next;
            }
            // However many more blocks end in the last column drawn, they cost only a search.
            skipTo(to);
        }
    }

    const Painting& m_frame;
    const Pane& m_pane;
    const Timeline& m_timeline;
    const Geometry& g;
    const Coloring m_coloring;
    const Columns m_coarse; ///< For residency, of which a vector figure can afford less.
    const Columns m_fine;
    RowSampler m_sampler;
    const std::vector<QRgb> m_coarseBackdrop;
    const std::vector<QRgb> m_fineBackdrop;
    std::vector<ColumnRange> m_openCoarse;
    std::vector<ColumnRange> m_openFine;
    int m_labelPixels = 0;
    size_t m_launch = 0;
    std::vector<QRgb> m_colors;
    std::vector<Sample> m_closed; ///< A row's samples, without the open stretches.
    std::vector<Label> m_labels;
};

/// Names each SIMD beside its lanes, where they are tall enough.
void paintSimdLabels(const Painting& frame, const Pane& pane, size_t position) {
    const Geometry& g = frame.geometry;
    const std::vector<int>& simds = pane.timeline->rows()[pane.rows[position]].simds;
    const int lanes = pane.open.empty() ? 0 : pane.open.front().lanes;
    for (size_t first = 0, last = 0; first < simds.size() && std::cmp_less_equal(simds.size(), lanes);
         first = last) {
        last = static_cast<size_t>(std::ranges::upper_bound(simds, simds[first]) - simds.begin());
        const QRectF rect =
            (g.laneRect(pane, position, first, lanes) | g.laneRect(pane, position, last - 1, lanes)) &
            QRectF(pane.plot);
        frame.ink.fill({rect.left() - 4, rect.top(), 1, rect.height() - 1}, frame.theme.neutral);
        if (rect.height() >= 0.75 * frame.scene.fontPixels) {
            frame.ink.text(frame.gutter(rect), Qt::AlignRight, QStringLiteral("SIMD %1").arg(simds[first]),
                           frame.theme.mutedText, Ink::small);
        }
    }
}

void paintRowLabels(const Painting& frame, const Pane& pane, size_t first, size_t last) {
    const Geometry& g = frame.geometry;
    const Timeline& timeline = *pane.timeline;
    const RowOrder order = frame.scene.options.rowOrder;
    const RowOrder named = order == RowOrder::sm ? RowOrder::gpc : order;
    const QRectF plot = pane.plot;
    const double em = frame.scene.fontPixels;
    const auto every = static_cast<size_t>(g.rowHeight >= 0.9 * em ? 1 : roundStep(1.3 * em / g.rowHeight));
    const bool byGroup = every > 1 && paintGroupLabels(frame, pane, g.rowRect(pane, 0).top(), g.rowHeight);
    for (size_t position = first; position < last; ++position) {
        const Row& row = timeline.rows()[pane.rows[position]];
        const QRectF rect = g.rowRect(pane, position);
        const Row* next =
            position + 1 < pane.rows.size() ? &timeline.rows()[pane.rows[position + 1]] : nullptr;
        const bool endsGroup =
            next != nullptr && (next->device != row.device || groupOf(*next, order) != groupOf(row, order));
        if ((endsGroup || g.rowPadding > 0) && rect.bottom() <= plot.bottom() + 0.5 &&
            rect.bottom() - 1 >= plot.top()) {
            const double left =
                (endsGroup && !byGroup) || g.rowHeight >= 1.5 * em ? g.bounds.left() : plot.left();
            frame.ink.fill({left, rect.bottom() - 1, plot.right() - left, 1},
                           endsGroup                 ? frame.theme.mutedText
                           : g.rowHeight >= 1.5 * em ? frame.theme.border
                                                     : frame.theme.grid);
        }
        paintSimdLabels(frame, pane, position);
        const QRectF seen = rect & plot;
        if (byGroup || position % every != 0 || seen.height() < std::min(g.rowHeight - 0.5, em)) {
            continue;
        }
        const bool severalGpus = timeline.devices().size() > 1;
        const bool nameTellsGroup = !timeline.trace().devices[row.device].sm_labels.empty();
        const QString group = groupOf(row, named) >= 0 && !nameTellsGroup
                                  ? groupLabel(timeline, named, groupOf(row, named))
                                  : QString();
        const bool twoLines = !group.isEmpty() && seen.height() >= 2.3 * em;
        const QRectF label = frame.gutter(seen);
        frame.ink.text(label.translated(0, twoLines ? -0.55 * em : 0), Qt::AlignLeft,
                       (severalGpus ? deviceLabel(timeline.trace(), row.device) + ' ' : QString()) +
                           smLabel(timeline, row.device, row.sm),
                       frame.theme.text, g.rowHeight >= 1.2 * em ? Ink::normal : Ink::small);
        if (twoLines) {
            frame.ink.text(label.translated(0, 0.55 * em), Qt::AlignLeft, group, frame.theme.mutedText,
                           Ink::small);
        }
    }
}

} // namespace

void paintRows(const Painting& frame, const Pane& pane) {
    if (!pane.heading.isEmpty()) {
        frame.ink.text(pane.heading, Qt::AlignLeft, frame.roleOf(pane), frame.theme.mutedText, Ink::strong);
    }
    const auto [first, last] = frame.geometry.rowsInView(pane);
    if (first == last) {
        frame.ink.text(pane.plot, Qt::AlignHCenter,
                       QStringLiteral("No SMs to show: name the device to get an estimated layout."),
                       frame.theme.mutedText);
        return;
    }
    frame.canvas.setClip(pane.plot);
    RowPainter painter(frame, pane, last - first);
    for (size_t position = first; position < last; ++position) {
        painter.paint(position);
    }
    paintRowLabels(frame, pane, first, last);
}

} // namespace smscope
