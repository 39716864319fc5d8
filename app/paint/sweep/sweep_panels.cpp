#include "app/paint/sweep/sweep_panels.h"

#include "app/support/text.h"

#include <cmath>

namespace smscope {

SweepPanels::SweepPanels(QPainter& painter, const Ink& ink, const Sweep& sweep, const SweepGeometry& geometry,
                         const Theme& theme)
    : m_painter(painter), m_ink(ink), m_sweep(sweep), m_geometry(geometry), m_theme(theme) {}

SweepPanels::Rank SweepPanels::rankOf(const SweepPoint& point) {
    if (point.best) {
        return Rank::best;
    }
    return point.tied ? Rank::tied : Rank::none;
}

void SweepPanels::paintMark(QPointF at, PointStatus status) const {
    m_painter.setBrush(Qt::NoBrush);
    m_painter.setPen(QPen(status == PointStatus::does_not_fit ? m_theme.mutedText : m_theme.error, 1.5));
    if (status == PointStatus::does_not_fit) {
        m_painter.drawLine(at - QPointF(4, 0), at + QPointF(4, 0));
    } else if (status == PointStatus::wrong) {
        m_painter.drawLine(at - QPointF(4, 4), at + QPointF(4, 4));
        m_painter.drawLine(at - QPointF(4, -4), at + QPointF(4, -4));
    } else {
        m_painter.drawPolygon(QPolygonF{at + QPointF(0, -5), at + QPointF(5, 4), at + QPointF(-5, 4)});
    }
}

void SweepPanels::paintBottomAxis(const QRectF& panel) const {
    const SweepAxis& axis = m_sweep.axes[0];
    double widest = 0;
    for (const std::string& value : axis.values) {
        widest = std::max(widest, m_ink.widthOf(plainText(value), Ink::small) + 10);
    }
    const auto stride = static_cast<size_t>(std::ceil(widest / m_geometry.cell(panel, 0).width()));
    for (size_t i = 0; i < axis.values.size(); i += stride) {
        const double x = m_geometry.cell(panel, i).center().x();
        m_ink.fill({x - 0.5, panel.bottom(), 1, 4}, m_theme.border);
        m_ink.text({x - widest / 2, panel.bottom() + 2, widest, line}, Qt::AlignHCenter,
                   plainText(axis.values[i]), m_theme.mutedText, Ink::small);
    }
    m_ink.text({panel.left(), panel.bottom() + line, panel.width(), line}, Qt::AlignHCenter,
               plainText(axis.knob), m_theme.text);
}

void SweepPanels::paintLeftLabel(const QRectF& panel, double y, const QString& label) const {
    m_ink.text({panel.left() - 64, y - line / 2, 58, line}, Qt::AlignRight, label, m_theme.mutedText,
               Ink::small);
}

} // namespace smscope
