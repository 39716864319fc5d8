#include "app/paint/scene/time_format.h"
#include "app/paint/sweep/sweep_panels.h"
#include "app/support/text.h"
#include "core/base/units.h"

#include <cmath>

namespace smscope {

double SweepCurves::slowestNs() const {
    double slowest = 0;
    for (const SweepPoint& point : m_sweep.points) {
        if (point.status == PointStatus::ok || point.status == PointStatus::wrong) {
            slowest = std::max(slowest, point.high_ns());
        }
    }
    return slowest;
}

bool SweepCurves::showsSpread() const {
    return m_sweep.source == Source::measured && slowestNs() > 0;
}

void SweepCurves::paint() const {
    paintTimes();
    paintOccupancy();
    paintBottomAxis(m_geometry.occupancyPanel());
}

void SweepCurves::paintTimes() const {
    const QRectF panel = m_geometry.timePanel();
    const double slowest = slowestNs();
    const double stepNs = roundStep(std::max(slowest, 5.0) / 5);
    const int steps = std::max(1, static_cast<int>(std::ceil(slowest * 1.03 / stepNs)));
    const double topNs = steps * stepNs;
    for (int i = 0; i <= steps && slowest > 0; ++i) {
        paintGridLine(panel, 1.0 * i / steps, i == 0 ? "0" : format_ns(i * stepNs));
    }

    const auto yOf = [&](double ns) { return panel.bottom() - ns / topNs * panel.height(); };
    std::vector<Dot> dots(m_sweep.points.size());
    for (size_t i = 0; i < dots.size(); ++i) {
        const SweepPoint& point = m_sweep.points[i];
        const double x = m_geometry.cell(panel, i).center().x();
        if (point.status == PointStatus::ok) {
            const QRectF spread(QPointF(x - 3, yOf(point.high_ns())), QPointF(x + 3, yOf(point.low_ns())));
            m_ink.fill(spread, spreadColor());
            dots[i] = {point.median_ns() / topNs, rankOf(point)};
        } else if (point.status != PointStatus::not_run) {
            const double y = point.samples_ns.empty() ? panel.bottom() - 10 : yOf(point.median_ns());
            paintMark({x, y}, point.status);
        }
    }
    paintCurve(panel, dots, m_theme.accent);
}

void SweepCurves::paintOccupancy() const {
    const QRectF panel = m_geometry.occupancyPanel();
    for (const double fraction : {0.0, 0.5, 1.0}) {
        paintGridLine(panel, fraction, format_percent(fraction));
    }
    std::vector<Dot> dots;
    for (const SweepPoint& point : m_sweep.points) {
        dots.push_back({point.occupancy});
    }
    paintCurve(panel, dots, m_theme.mutedText);
}

void SweepCurves::paintGridLine(const QRectF& panel, double fraction, const std::string& label) const {
    const double y = panel.bottom() - fraction * panel.height();
    m_ink.fill({panel.left(), y, panel.width(), 1}, m_theme.grid);
    paintLeftLabel(panel, y, toQt(label));
}

void SweepCurves::paintCurve(const QRectF& panel, const std::vector<Dot>& dots, const QColor& color) const {
    const auto placeOf = [&](size_t i) {
        return QPointF(m_geometry.cell(panel, i).center().x(),
                       panel.bottom() - *dots[i].height * panel.height());
    };
    for (size_t i = 0; i < dots.size(); ++i) {
        if (!dots[i].height) {
            continue;
        }
        if (i > 0 && dots[i - 1].height) {
            m_painter.setPen(QPen(color, 1.5));
            m_painter.drawLine(placeOf(i - 1), placeOf(i));
        }
        paintDot(placeOf(i), color, dots[i].rank);
    }
}

void SweepCurves::paintDot(QPointF at, const QColor& color, Rank rank) const {
    const double radius = std::clamp(m_geometry.cell(m_geometry.timePanel(), 0).width() / 3, 1.0, 3.5);
    m_painter.setPen(Qt::NoPen);
    m_painter.setBrush(color);
    m_painter.drawEllipse(at, radius, radius);
    if (rank != Rank::none) {
        const double ring = rank == Rank::best ? 8 : radius + 3;
        m_painter.setPen(QPen(m_theme.good, rank == Rank::best ? 3 : 1));
        m_painter.setBrush(Qt::NoBrush);
        m_painter.drawEllipse(at, ring, ring);
    }
}

} // namespace smscope
