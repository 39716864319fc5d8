#include "app/paint/figure/figure.h"

#include "app/paint/figure/figure_painter.h"

#include <cmath>

namespace smscope {
namespace {

Drawing drawingOf(const Figure& figure, const Progress& progress) {
    const FigureLayout layout = layOutFigure(figure, progress);
    return {.title = titleOf(figure),
            .size = layout.size,
            .pixels = figure.size,
            .millimetres = layout.millimetres,
            .paint = [layout, progress](QPainter& painter) { paintFigure(painter, layout, progress); }};
}

std::vector<WordedFinding> findingsToShow(const Trace& trace,
                                          const std::optional<std::vector<FindingKind>>& kinds,
                                          const Scope& scope, const Progress& progress) {
    if (kinds && kinds->empty()) {
        return {};
    }
    std::vector<WordedFinding> findings;
    for (const Finding& finding : findings_of(trace, gpu_use(trace, progress), progress, {.scope = scope})) {
        findings.push_back(worded(finding, trace, Voice::command_line));
    }
    if (kinds) {
        std::erase_if(findings,
                      [&](const WordedFinding& each) { return std::ranges::count(*kinds, each.kind) == 0; });
    }
    return findings;
}

} // namespace

Figure figureOf(TimelinePtr timeline) {
    Figure figure;
    figure.scene.options.metric = timeline->metric();
    figure.scene.options.colorBy = colorByToStartWith(*timeline);
    figure.scene.findsTail = true;
    figure.scene.timeline = std::move(timeline);
    figure.scene.window = figure.scene.wholeWindow();
    return figure;
}

Figure figureOfTrace(std::shared_ptr<const Trace> trace, Metric metric,
                     const std::optional<std::vector<FindingKind>>& kinds, const Scope& scope,
                     const Progress& progress) {
    // The findings come first, so that their memory is free again before the timeline takes its own.
    std::vector<WordedFinding> findings = findingsToShow(*trace, kinds, scope, progress);
    Figure figure = figureOf(std::make_shared<const Timeline>(std::move(trace), metric, progress));
    figure.scene.findings = std::move(findings);
    figure.findingsToPick = kinds ? SIZE_MAX : defaultFindingCount;
    figure.scene.scope = scope;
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
    figure.voice = Voice::plain;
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

void saveFigure(const Figure& figure, const QString& path, const Progress& progress) {
    saveDrawing(drawingOf(figure, progress), path, progress);
}

} // namespace smscope
