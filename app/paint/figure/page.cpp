#include "app/paint/figure/page.h"

#include <QRegularExpression>

#include <cmath>

namespace smscope {

Page::Page(QPainter& painter, const Scene& scene, QSizeF size)
    : theme(scene.theme), ink(painter, scene.fontPixels), em(scene.fontPixels),
      lineHeight(std::round(1.45 * em)), m_free(QPointF(), size) {
    ink.fill(m_free.adjusted(0, 0, 1, 1), theme.background);
    const double margin = std::round(std::min(1.4 * em, m_free.width() / 50));
    m_free.adjust(margin, 0.8 * margin, -margin, -0.8 * margin);
    // Whatever else there is to say, the chart keeps more than half.
    m_leastChartHeight = std::clamp(26 * lineHeight, 0.58 * m_free.height(), 0.74 * m_free.height());
}

int Page::spareLines() const {
    return static_cast<int>((m_free.height() - m_leastChartHeight) / lineHeight) - m_reservedLines;
}

QRectF Page::takeTop(double height) {
    m_free.setTop(m_free.top() + height);
    return {m_free.left(), m_free.top() - height, m_free.width(), height};
}

QRectF Page::takeBottom(double height) {
    m_free.setBottom(m_free.bottom() - height);
    return {m_free.left(), m_free.bottom(), m_free.width(), height};
}

QStringList Page::flowed(const QStringList& items, const QString& separator, int maxLines,
                         Ink::Style style) const {
    const auto fits = [&](const QStringList& line) {
        return ink.widthOf(line.join(separator), style) <= m_free.width();
    };
    QList<QStringList> lines;
    qsizetype placed = 0;
    for (; placed < items.size(); ++placed) {
        if (!lines.isEmpty() && fits(lines.back() + QStringList{items[placed]})) {
            lines.back() << items[placed];
        } else if (lines.size() < std::max(maxLines, 1)) {
            lines << QStringList{items[placed]};
        } else {
            break;
        }
    }
    if (placed < items.size()) {
        const auto rest = [&] {
            return QStringList{QStringLiteral("and %1 more").arg(items.size() - placed)};
        };
        while (lines.back().size() > 1 && !fits(lines.back() + rest())) {
            lines.back().removeLast();
            --placed;
        }
        lines.back() << rest();
    }
    QStringList texts;
    for (const QStringList& line : lines) {
        texts << line.join(separator);
    }
    return texts;
}

QStringList Page::wrapped(const QString& text, double firstWidth, double width, int maxLines) const {
    // A number stays with its unit.
    static const QRegularExpression space(R"((?<!\d) )");
    QStringList lines{QString()};
    for (const QString& word : text.split(space)) {
        const QString longer = lines.back().isEmpty() ? word : lines.back() + ' ' + word;
        const double room = lines.size() == 1 ? firstWidth : width;
        if (lines.size() < maxLines && ink.widthOf(longer) > room) {
            lines << word;
        } else {
            lines.back() = longer;
        }
    }
    return lines;
}

} // namespace smscope
