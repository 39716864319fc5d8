#include "app/paint/sweep/sweep_painter.h"

#include "app/paint/figure/drawing.h"
#include "app/paint/sweep/sweep_panels.h"
#include "app/support/text.h"

namespace smscope {
namespace {

void paintSweepHeading(const Ink& ink, const Sweep& sweep, double width, const Theme& theme) {
    constexpr double margin = SweepGeometry::margin;
    constexpr double line = SweepGeometry::line;
    const bool hasRun = !sweep.method.empty();
    QRectF row(margin, margin, width - 2 * margin, line + 4);
    if (hasRun) {
        const QColor color = theme.sourceColor(sweep.source);
        ink.badge(row, Qt::AlignRight, capitalized(to_string(sweep.source)), color, theme.tint(color, 0.15),
                  Ink::strong);
    }
    std::string title = (sweep.subject.empty() ? "Sweep" : sweep.subject) + " by " + sweep.axes[0].knob;
    if (sweep.axes.size() > 1) {
        title += " and " + sweep.axes[1].knob;
    }
    ink.text(row.adjusted(0, 0, -110, 0), Qt::AlignLeft, plainText(title), theme.text, Ink::title);
    row.translate(0, line + 2);
    if (hasRun) {
        ink.text(row, Qt::AlignLeft, plainText(sweep.device + " · " + sweep.method), theme.mutedText);
    }
    row.translate(0, line);
    ink.text(row, Qt::AlignLeft, plainText(sweep_verdict(sweep)).simplified(),
             does_unequal_work(sweep) ? theme.warning : theme.text);
}

/// Explains the marks that the sweep has, along `row`.
void paintSweepLegend(const Ink& ink, const Sweep& sweep, const SweepPanels& panels, QRectF row,
                      const Theme& theme) {
    // Returns where the entry's mark goes.
    const auto addEntry = [&](const QString& label) {
        const QPointF mark(row.left() + 9, row.center().y());
        row = ink.lead(row.adjusted(24, 0, 0, 0), label, theme.mutedText, Ink::small).adjusted(18, 0, 0, 0);
        return mark;
    };
    if (std::ranges::any_of(sweep.points, &SweepPoint::best)) {
        panels.paintRankKey(addEntry(does_unequal_work(sweep) ? "best of those with equal work" : "best"),
                            SweepPanels::Rank::best);
    }
    if (std::ranges::any_of(sweep.points, &SweepPoint::tied)) {
        panels.paintRankKey(addEntry("tied with it"), SweepPanels::Rank::tied);
    }
    if (panels.showsSpread()) {
        ink.fill({addEntry("spread of the repeats") - QPointF(3, 7), QSizeF(6, 14)}, panels.spreadColor());
    }
    for (const auto& [status, label] : {std::pair{PointStatus::does_not_fit, "cannot launch"},
                                        {PointStatus::wrong, "wrong result"},
                                        {PointStatus::failed, "failed"}}) {
        if (std::ranges::count(sweep.points, status, &SweepPoint::status) > 0) {
            panels.paintMark(addEntry(label), status);
        }
    }
}

} // namespace

void paintSweep(QPainter& painter, const Sweep& sweep, QSizeF size, const Theme& theme,
                std::optional<size_t> selected) {
    const Ink ink(painter, 12);
    const SweepGeometry geometry(sweep, size);
    const QRectF time = geometry.timePanel();
    const QRectF occupancy = geometry.occupancyPanel();
    std::unique_ptr<SweepPanels> panels;
    if (geometry.isMap()) {
        panels = std::make_unique<SweepMaps>(painter, ink, sweep, geometry, theme);
    } else {
        panels = std::make_unique<SweepCurves>(painter, ink, sweep, geometry, theme);
    }

    ink.fill(QRectF(QPointF(), size), theme.background);
    painter.setRenderHint(QPainter::Antialiasing);
    paintSweepHeading(ink, sweep, size.width(), theme);
    ink.text(SweepGeometry::lineAbove(time), Qt::AlignLeft, panels->timeTitle(), theme.text, Ink::strong);
    ink.text(SweepGeometry::lineAbove(occupancy), Qt::AlignLeft, "Occupancy, in theory", theme.text,
             Ink::strong);
    panels->paint();
    const double legendTop = size.height() - SweepGeometry::margin - SweepGeometry::line;
    paintSweepLegend(ink, sweep, *panels, {time.left(), legendTop, size.width(), SweepGeometry::line}, theme);
    if (selected) {
        ink.frame(geometry.cell(time, *selected), theme.warning, 2);
        ink.frame(geometry.cell(occupancy, *selected), theme.warning, 2);
    }
}

void saveSweepFigure(const Sweep& sweep, const QString& path, const Theme& theme) {
    constexpr QSizeF size(1120, 630);
    constexpr QSize pixels(1600, 900);
    const Drawing drawing{.title = plainText(sweep.subject),
                          .size = size,
                          .pixels = pixels,
                          .millimetres = QSizeF(pixels) * 25.4 / 96,
                          .paint = [&](QPainter& painter) { paintSweep(painter, sweep, size, theme); }};
    saveDrawing(drawing, path);
}

} // namespace smscope
