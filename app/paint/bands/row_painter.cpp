#include "app/paint/bands/row_painter.h"

#include "app/paint/bands/lane_painter.h"
#include "app/paint/bands/row_sampler.h"

namespace smscope {
namespace {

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
            shadeInGrey(samples);
            m_painting.canvas->line(m_layout.shadingRect(m_pane, position), m_colors, m_barColumns);
        }
    }

private:
    /// In its launch's colour the thin band would read as one more block.
    void shadeInGrey(std::span<const Sample> samples) {
        const Theme& theme = m_painting.theme;
        const auto peak = static_cast<float>(m_painting.peak());
        for (size_t x = 0; x < samples.size(); ++x) {
            if (samples[x].mean > 0) {
                const auto steps =
                    static_cast<std::uint32_t>(16 * std::min(samples[x].mean / peak, 1.0F) + 0.5F);
                m_colors[x] = blendPixel(theme.background.rgb(), theme.mutedText.rgb(), 32 + 10 * steps);
            }
        }
    }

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
    LanePainter lanes(painting, layout, pane);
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
                lanes.paint(position, slot, stretch);
            }
        }
    }
}

} // namespace smscope
