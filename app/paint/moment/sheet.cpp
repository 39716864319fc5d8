#include "app/paint/moment/sheet.h"

#include <algorithm>
#include <cmath>

namespace smscope {

Sheet::Sheet(QPainter& target, const Scene& shown, ShapedTexts* kept)
    : painter(target), scene(shown), theme(shown.theme), ink(target, shown.fontPixels, kept),
      em(shown.fontPixels), lineHeight(std::round(1.45 * em)) {}

QRectF Sheet::caption(const QRectF& area, const MomentCaption& words) const {
    const QRectF first(area.topLeft(), QSizeF(area.width(), lineHeight));
    QRectF rest = ink.lead(first, words.fact, theme.text, Ink::strong).adjusted(0.5 * em, 0, 0, 0);
    if (area.width() < 54 * em) {
        rest = first.translated(0, lineHeight);
    }
    const Ink::Style style = ink.widthOf(words.reason) > rest.width() ? Ink::small : Ink::normal;
    ink.text(rest, Qt::AlignLeft, words.reason, words.isShortage ? theme.warning : theme.mutedText, style);
    return {QPointF(area.left(), rest.bottom() + std::round(0.25 * em)), area.bottomRight()};
}

void Sheet::hatch(const QRectF& rect, const QColor& color) const {
    // Each line is cut to the rectangle here, since Qt writes no clip into an SVG.
    const double spacing = em / 3;
    QList<QLineF> lines;
    for (int i = 0; (i + 0.5) * spacing < rect.width() + rect.height(); ++i) {
        const double reach = (i + 0.5) * spacing;
        const double top = std::min(reach, rect.width());
        const double left = std::min(reach, rect.height());
        lines.append(
            {rect.topLeft() + QPointF(top, reach - top), rect.topLeft() + QPointF(reach - left, left)});
    }
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(color, em / 11, Qt::SolidLine, Qt::FlatCap));
    painter.drawLines(lines);
    painter.restore();
}

void Sheet::dashedFrame(const QRectF& rect, const QColor& color) const {
    const double width = em / 9;
    QPen pen(color, width, Qt::CustomDashLine, Qt::FlatCap, Qt::MiterJoin);
    pen.setDashPattern({3, 2});
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(pen);
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(rect.adjusted(width / 2, width / 2, -width / 2, -width / 2));
    painter.restore();
}

} // namespace smscope
