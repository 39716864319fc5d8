#pragma once

#include "app/paint/canvas/ink.h"
#include "app/paint/figure/figure.h"

namespace smscope {

/// A figure's sheet. Text takes lines from its top and bottom, and what is then free is the chart's.
class Page {
public:
    /// Fills in the background.
    Page(QPainter& painter, const Scene& scene, QSizeF size);

    [[nodiscard]] const QRectF& free() const { return m_free; }
    /// How many more lines may be taken before the chart gets too small.
    [[nodiscard]] int spareLines() const;
    /// Keeps lines out of spareLines() for what is drawn last, until it is called again.
    void reserveLines(int lines) { m_reservedLines = lines; }
    QRectF takeTop(double height);
    QRectF takeBottom(double height);

    /// Sets `items` one after another on lines of the page's width, and breaks none of them. Those that do
    /// not fit in `maxLines` are counted at the end: "and 3 more".
    [[nodiscard]] QStringList flowed(const QStringList& items, const QString& separator, int maxLines,
                                     Ink::Style style) const;
    /// Breaks `text` between words. What does not fit in `maxLines` stays on the last, to be elided.
    [[nodiscard]] QStringList wrapped(const QString& text, double firstWidth, double width,
                                      int maxLines) const;

    const Theme& theme;
    const Ink ink;
    const double em;
    const double lineHeight;

private:
    QRectF m_free;
    double m_leastChartHeight = 0;
    int m_reservedLines = 0;
};

/// The title, the source's badge, and what ran on which device.
void paintFigureHeading(Page& page, const Figure& figure);
void paintFigureNotes(Page& page, const Scene& scene, Voice voice);
/// The first row is the heading. A table too long for the room is cut into parts that stand side by side,
/// or else set as running text.
void paintFigureTable(Page& page, const QList<QStringList>& table);
/// What the findings' titles need, which they take even from a page with no lines to spare.
int leastLinesOfFindings(const Page& page, const std::vector<WordedFinding>& findings);
void paintFigureFindings(Page& page, const std::vector<WordedFinding>& findings);

} // namespace smscope
