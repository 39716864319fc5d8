#include "app/paint/figure/figure_painter.h"

#include "app/paint/bands/band_list.h"
#include "app/paint/canvas/canvas.h"
#include "app/paint/figure/page.h"
#include "app/paint/picture/picture.h"

#include <algorithm>
#include <cmath>

namespace smscope {

void paintFigure(QPainter& painter, const FigureLayout& layout, const Progress& progress) {
    const Figure& figure = layout.figure;
    Page page(painter, figure.scene, layout.size);
    // In order of need, since each takes what room it can. The last three go from the bottom up.
    page.reserveLines(leastLinesOfFindings(page, figure.scene.findings));
    paintFigureHeading(page, figure);
    paintFigureNotes(page, figure.scene, figure.voice);
    paintFigureTable(page, figure.table);
    page.reserveLines(0);
    paintFigureFindings(page, figure.scene.findings);

    if (!figure.insets.empty()) {
        const auto isDrawn = [&](const BandKind& panel) { return figure.scene.options.shows(panel.key); };
        if (std::ranges::none_of(panelKinds(), isDrawn)) {
            paintInsets(painter, figure.scene, figure.insets, page.free());
            return;
        }
        const QRectF under = page.takeBottom(std::round(0.45 * page.free().height()));
        paintInsets(painter, figure.scene, figure.insets, under.adjusted(0, page.em, 0, 0));
    }

    // About as many as keep a vector file to a few megabytes.
    constexpr double maxVectorBars = 100'000;
    const double maxBars = writableImageOf(painter) != nullptr ? Picture::anyNumberOfBars : maxVectorBars;
    const Picture picture(figure.scene, page.free().toRect(), bandKinds(), maxBars);
    picture.paint(painter, nullptr, progress);
    picture.paintSelection(painter);
}

} // namespace smscope
