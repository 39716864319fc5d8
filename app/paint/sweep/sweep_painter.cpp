#include "app/paint/sweep/sweep_painter.h"

#include "app/paint/canvas/ink.h"
#include "app/paint/figure/drawing.h"
#include "app/paint/figure/figure.h"
#include "app/paint/scene/time_format.h"
#include "app/paint/sweep/sweep_geometry.h"
#include "app/support/text.h"
#include "core/base/file.h"
#include "core/base/units.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace smscope {
namespace {

class SweepPainter {
public:
    SweepPainter(QPainter& painter, const Sweep& sweep, QSizeF size, const Theme& theme)
        : m_painter(painter), m_ink(painter, 12), m_sweep(sweep), m_size(size), m_theme(theme),
          m_geometry(sweep, size) {
        for (const SweepPoint& point : sweep.points) {
            if (point.status == PointStatus::ok ||
                (point.status == PointStatus::wrong && !m_geometry.isMap())) {
                m_fastest = std::min(m_fastest, point.median_ns());
                m_slowest = std::max(m_slowest, m_geometry.isMap() ? point.median_ns() : point.high_ns());
            }
        }
    }

    void paint(std::optional<size_t> selected) {
        m_ink.fill(QRectF(QPointF(), m_size), m_theme.background);
        m_painter.setRenderHint(QPainter::Antialiasing);
        paintHeading();
        const QRectF time = m_geometry.timePanel();
        const QRectF occupancy = m_geometry.occupancyPanel();
        m_ink.text(lineAbove(time), Qt::AlignLeft,
                   m_geometry.isMap() && m_slowest > 0 ? (inMilliseconds() ? "Time, ms" : "Time, µs")
                                                       : "Time",
                   m_theme.text, Ink::strong);
        m_ink.text(lineAbove(occupancy), Qt::AlignLeft, "Occupancy, in theory", m_theme.text, Ink::strong);
        if (m_geometry.isMap()) {
            paintMaps();
        } else {
            paintCurves();
        }
        paintLegend();
        if (selected) {
            m_ink.frame(m_geometry.cell(time, *selected), m_theme.warning, 2);
            m_ink.frame(m_geometry.cell(occupancy, *selected), m_theme.warning, 2);
        }
    }

private:
    static constexpr double margin = SweepGeometry::margin;
    static constexpr double line = SweepGeometry::line;

    static QRectF lineAbove(const QRectF& panel) {
        return {panel.left(), panel.top() - 1.3 * line, panel.width(), line};
    }

    [[nodiscard]] bool inMilliseconds() const { return m_fastest >= 1e6 || m_slowest >= 1e7; }

    [[nodiscard]] QString cellTime(double ns) const {
        const double value = ns / (inMilliseconds() ? 1e6 : 1e3);
        return QString::number(value, 'f', value < 10 ? 2 : value < 100 ? 1 : 0);
    }

    void paintHeading() const {
        QRectF row(margin, margin, m_size.width() - 2 * margin, line + 4);
        if (!m_sweep.method.empty()) {
            QString source = QString::fromUtf8(to_string(m_sweep.source));
            source[0] = source[0].toUpper();
            const QColor color = m_theme.sourceColor(m_sweep.source);
            m_ink.badge(row, Qt::AlignRight, source, color, m_theme.tint(color, 0.15), Ink::strong);
        }
        QString title =
            plainText((m_sweep.subject.empty() ? "Sweep" : m_sweep.subject) + " by " + m_sweep.axes[0].knob);
        title += m_geometry.isMap() ? " and " + plainText(m_sweep.axes[1].knob) : "";
        m_ink.text(row.adjusted(0, 0, -110, 0), Qt::AlignLeft, title, m_theme.text, Ink::title);
        row.translate(0, line + 2);
        m_ink.text(row, Qt::AlignLeft,
                   m_sweep.method.empty() ? "" : plainText(m_sweep.device + " · " + m_sweep.method),
                   m_theme.mutedText);
        m_ink.text(row.translated(0, line), Qt::AlignLeft, plainText(sweep_verdict(m_sweep)).simplified(),
                   m_theme.text);
    }

    /// As many of the values as have room, and the knob's name.
    void paintBottomAxis(const QRectF& panel) const {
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

    void paintLeftLabel(const QRectF& panel, double y, const QString& label) const {
        m_ink.text({panel.left() - 64, y - line / 2, 58, line}, Qt::AlignRight, label, m_theme.mutedText,
                   Ink::small);
    }

    void paintMapAxes(const QRectF& panel) const {
        paintBottomAxis(panel);
        const SweepAxis& axis = m_sweep.axes[1];
        const auto stride = static_cast<size_t>(std::ceil(15 / m_geometry.cell(panel, 0).height()));
        for (size_t i = 0; i < axis.values.size(); i += stride) {
            paintLeftLabel(panel, m_geometry.cell(panel, i * m_sweep.axes[0].values.size()).center().y(),
                           plainText(axis.values[i]));
        }
        m_painter.save();
        m_painter.translate(panel.left() - 76, panel.bottom());
        m_painter.rotate(-90);
        m_ink.text({0, 0, panel.height(), line}, Qt::AlignHCenter, plainText(axis.knob), m_theme.text);
        m_painter.restore();
    }

    void paintCell(const QRectF& cell, double strength, const QString& label, const QString& widest) const {
        const QColor color = m_theme.rampColor(strength);
        m_ink.fill(cell, color);
        if (m_ink.widthOf(widest, Ink::small) + 2 < cell.width() && cell.height() > 14) {
            m_ink.text(cell, Qt::AlignHCenter, label, qGray(color.rgb()) > 140 ? Qt::black : Qt::white,
                       Ink::small);
        }
    }

    void paintScale(const QRectF& panel, const QString& low, const QString& high) const {
        QRectF row = lineAbove(panel);
        row.setRight(row.right() - m_ink.text(row, Qt::AlignRight, high, m_theme.mutedText, Ink::small) - 4);
        constexpr int steps = 12;
        for (int step = 0; step < steps; ++step) {
            m_ink.fill({row.right() - 5 * (steps - step), row.center().y() - 4, 5, 8},
                       m_theme.rampColor(step / (steps - 1.0)));
        }
        m_ink.text(row.adjusted(0, 0, -5 * steps - 4, 0), Qt::AlignRight, low, m_theme.mutedText, Ink::small);
    }

    void paintMaps() const {
        const QRectF time = m_geometry.timePanel();
        const QRectF occupancy = m_geometry.occupancyPanel();
        for (size_t i = 0; i < m_sweep.points.size(); ++i) {
            const SweepPoint& point = m_sweep.points[i];
            const auto inner = [&](const QRectF& panel) {
                const QRectF cell = m_geometry.cell(panel, i);
                return cell.width() > 6 && cell.height() > 6 ? cell.adjusted(0, 0, -1, -1) : cell;
            };
            m_ink.fill(inner(time), m_theme.panel);
            m_ink.fill(inner(occupancy), m_theme.panel);
            if (point.occupancy) {
                paintCell(inner(occupancy), *point.occupancy, plainText(format_percent(*point.occupancy)),
                          "100%");
            }
            if (point.status == PointStatus::ok) {
                // By speed, not time, so that the points near the best differ most.
                const double range = 1 / m_fastest - 1 / m_slowest;
                paintCell(inner(time), range > 0 ? (1 / point.median_ns() - 1 / m_slowest) / range : 1,
                          cellTime(point.median_ns()), "0000");
                paintRank(inner(time), point.best, point.tied);
            } else if (point.status != PointStatus::not_run) {
                paintMark(inner(time).center(), point.status);
            }
        }
        if (m_slowest > 0) {
            paintScale(time, plainText(format_ns(m_slowest)), plainText(format_ns(m_fastest)));
        }
        paintScale(occupancy, "0%", "100%");
        paintMapAxes(time);
        paintMapAxes(occupancy);
    }

    void paintRank(const QRectF& cell, bool best, bool tied) const {
        if (best || tied) {
            m_ink.frame(cell, m_theme.background, best ? 5 : 3);
            m_ink.frame(cell, m_theme.good, best ? 3 : 1);
        }
    }

    void paintMark(QPointF at, PointStatus status) const {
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

    void paintDot(QPointF at, const QColor& color, bool best = false, bool tied = false) const {
        const double radius = std::clamp(m_geometry.cell(m_geometry.timePanel(), 0).width() / 3, 1.0, 3.5);
        m_painter.setPen(Qt::NoPen);
        m_painter.setBrush(color);
        m_painter.drawEllipse(at, radius, radius);
        if (best || tied) {
            m_painter.setPen(QPen(m_theme.good, best ? 3 : 1));
            m_painter.setBrush(Qt::NoBrush);
            m_painter.drawEllipse(at, best ? 8 : radius + 3, best ? 8 : radius + 3);
        }
    }

    void paintGridLine(const QRectF& panel, double fraction, const std::string& label) const {
        const double y = panel.bottom() - fraction * panel.height();
        m_ink.fill({panel.left(), y, panel.width(), 1}, m_theme.grid);
        paintLeftLabel(panel, y, plainText(label));
    }

    /// Joins neighbours that both have a height.
    void paintCurve(const QRectF& panel, const QColor& color,
                    const std::function<std::optional<double>(const SweepPoint&)>& height,
                    bool ranked) const {
        std::optional<QPointF> previous;
        for (size_t i = 0; i < m_sweep.points.size(); ++i) {
            const SweepPoint& point = m_sweep.points[i];
            const auto fraction = height(point);
            const QPointF at(m_geometry.cell(panel, i).center().x(),
                             panel.bottom() - fraction.value_or(0) * panel.height());
            if (fraction && previous) {
                m_painter.setPen(QPen(color, 1.5));
                m_painter.drawLine(*previous, at);
            }
            if (fraction) {
                paintDot(at, color, ranked && point.best, ranked && point.tied);
            }
            previous = fraction ? std::optional(at) : std::nullopt;
        }
    }

    void paintCurves() const {
        const QRectF time = m_geometry.timePanel();
        const QRectF occupancy = m_geometry.occupancyPanel();
        const double step = roundStep(std::max(m_slowest, 5.0) / 5);
        const int steps = std::max(1, static_cast<int>(std::ceil(m_slowest * 1.03 / step)));
        const double top = steps * step;
        for (int i = 0; i <= steps && m_slowest > 0; ++i) {
            paintGridLine(time, 1.0 * i / steps, i == 0 ? "0" : format_ns(i * step));
        }
        for (const double fraction : {0.0, 0.5, 1.0}) {
            paintGridLine(occupancy, fraction, format_percent(fraction));
        }
        const auto yOf = [&](double ns) { return time.bottom() - ns / top * time.height(); };
        for (size_t i = 0; i < m_sweep.points.size(); ++i) {
            const SweepPoint& point = m_sweep.points[i];
            const double x = m_geometry.cell(time, i).center().x();
            if (point.status == PointStatus::ok) {
                m_ink.fill(QRectF(QPointF(x - 3, yOf(point.high_ns())), QPointF(x + 3, yOf(point.low_ns()))),
                           m_theme.tint(m_theme.accent, 0.35));
            } else if (point.status != PointStatus::not_run) {
                paintMark({x, point.samples_ns.empty() ? time.bottom() - 10 : yOf(point.median_ns())},
                          point.status);
            }
        }
        const auto timeOf = [&](const SweepPoint& point) {
            return point.status == PointStatus::ok ? std::optional(point.median_ns() / top) : std::nullopt;
        };
        paintCurve(time, m_theme.accent, timeOf, true);
        paintCurve(occupancy, m_theme.mutedText, &SweepPoint::occupancy, false);
        paintBottomAxis(occupancy);
    }

    void paintLegend() const {
        QRectF row(m_geometry.timePanel().left(), m_size.height() - margin - line, m_size.width(), line);
        const auto entry = [&](bool shown, const QString& label, const std::function<void(QPointF)>& key) {
            if (shown) {
                key({row.left() + 9, row.center().y()});
                row.setLeft(row.left() + 24);
                row.setLeft(row.left() +
                            m_ink.text(row, Qt::AlignLeft, label, m_theme.mutedText, Ink::small) + 18);
            }
        };
        for (const bool best : {true, false}) {
            entry(std::ranges::any_of(m_sweep.points, best ? &SweepPoint::best : &SweepPoint::tied),
                  best ? "best" : "tied with it", [&](QPointF at) {
                      m_geometry.isMap() ? paintRank({at - QPointF(9, 7), QSizeF(18, 14)}, best, !best)
                                         : paintDot(at, m_theme.accent, best, !best);
                  });
        }
        entry(!m_geometry.isMap() && m_sweep.source == Source::measured && m_slowest > 0,
              "spread of the repeats", [&](QPointF at) {
                  m_ink.fill({at - QPointF(3, 7), QSizeF(6, 14)}, m_theme.tint(m_theme.accent, 0.35));
              });
        for (const auto& mark : {std::pair{PointStatus::does_not_fit, "cannot launch"},
                                 {PointStatus::wrong, "wrong result"},
                                 {PointStatus::failed, "failed"}}) {
            entry(std::ranges::count(m_sweep.points, mark.first, &SweepPoint::status) > 0, mark.second,
                  [&](QPointF at) { paintMark(at, mark.first); });
        }
    }

    QPainter& m_painter;
    Ink m_ink;
    const Sweep& m_sweep;
    QSizeF m_size;
    const Theme& m_theme;
    SweepGeometry m_geometry;
    double m_fastest = INFINITY;
    double m_slowest = 0;
};

} // namespace

void paintSweep(QPainter& painter, const Sweep& sweep, QSizeF size, const Theme& theme,
                std::optional<size_t> selected) {
    SweepPainter(painter, sweep, size, theme).paint(selected);
}

void checkSweepPath(const QString& path) {
    if (!isFigurePath(path) && !path.endsWith(".csv", Qt::CaseInsensitive)) {
        fail(ErrorKind::usage, "A sweep is written as .csv, .png, .svg or .pdf, which '{}' does not end in.",
             path.toStdString());
    }
}

void saveSweep(const Sweep& sweep, const QString& path, const Theme& theme) {
    checkSweepPath(path);
    if (!isFigurePath(path)) {
        write_file(path.toStdU16String(), sweep_csv(sweep));
        return;
    }
    constexpr QSizeF size(1120, 630);
    constexpr QSize pixels(1600, 900);
    saveDrawing({QString::fromStdString(sweep.subject), size, pixels, QSizeF(pixels) * 25.4 / 96,
                 [&](QPainter& painter) { paintSweep(painter, sweep, size, theme); }},
                path);
}

} // namespace smscope
