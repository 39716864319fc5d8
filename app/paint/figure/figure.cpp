#include "app/paint/figure/figure.h"

#include "app/paint/figure/drawing.h"
#include "app/paint/figure/figure_painter.h"

#include <QFileInfo>

#include <cmath>

namespace smscope {
namespace {

Drawing drawingOf(const Figure& figure, const Progress& progress) {
    const FigureLayout layout = layOutFigure(figure, progress);
    return {titleOf(figure), layout.size, layout.figure.size, layout.millimetres,
            [layout](QPainter& painter) { paintFigure(painter, layout); }};
}

} // namespace

Figure figureOf(TimelinePtr timeline) {
    Figure figure;
    figure.scene.options.metric = timeline->metric();
    figure.scene.findsTail = timeline->launches().size() <= few_kernels;
    figure.scene.timeline = std::move(timeline);
    figure.scene.window = figure.scene.wholeWindow();
    return figure;
}

Figure comparisonFigure(TimelinePtr baseline, TimelinePtr current, QList<QStringList> changes) {
    Figure figure = figureOf(std::move(current));
    figure.scene.reference.timeline = std::move(baseline);
    figure.scene.window = figure.scene.wholeWindow();
    figure.size = {1600, 1200};
    figure.table = std::move(changes);
    return figure;
}

Figure figureOfView(const Scene& scene) {
    Figure figure;
    figure.scene = scene;
    figure.scene.firstRow = std::round(scene.firstRow);
    return figure;
}

QImage renderFigure(const Figure& figure, const Progress& progress) {
    return drawingImage(drawingOf(figure, progress));
}

QImage renderPreview(const Figure& figure, QSize room, const Progress& progress) {
    const double fit =
        std::min(1.0 * room.width() / figure.size.width(), 1.0 * room.height() / figure.size.height());
    // Twice as fine as it is shown, so that thin rows average out as they would on paper.
    return drawingImage(drawingOf(figure, progress), std::min(1.0, 2 * fit));
}

QByteArray figureSvg(const Figure& figure, const Progress& progress) {
    return drawingSvg(drawingOf(figure, progress));
}

QByteArray figurePdf(const Figure& figure, const Progress& progress) {
    return drawingPdf(drawingOf(figure, progress));
}

bool isFigurePath(const QString& path) {
    return QStringList{"png", "svg", "pdf"}.contains(QFileInfo(path).suffix(), Qt::CaseInsensitive);
}

void saveFigure(const Figure& figure, const QString& path, const Progress& progress) {
    saveDrawing(drawingOf(figure, progress), path, progress);
}

} // namespace smscope
