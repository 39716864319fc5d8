#include "app/paint/describe.h"
#include "app/paint/frame.h"
#include "app/support/text.h"

#include <cmath>

namespace smscope {
namespace {

void paintAxis(const Painting& frame, const QRect& axis) {
    const Geometry& g = frame.geometry;
    double taken = g.bounds.left();
    for (const Tick& tick : g.ticks) {
        const double width = frame.ink.widthOf(tick.label);
        const double x = g.xOf(tick.time) - width / 2;
        if (x >= taken && x + width <= g.left + g.width + 2) {
            frame.ink.text({x, static_cast<double>(axis.top()), width, static_cast<double>(axis.height())},
                           Qt::AlignLeft, tick.label, frame.theme.mutedText);
            taken = x + width + 4;
        }
    }
}

QString rowsTitle(const Painting& frame) {
    const Geometry& g = frame.geometry;
    if (g.panes.empty()) {
        return g.streams.isEmpty() ? QString() : QStringLiteral("Launches");
    }
    const Pane& pane = g.panes.back();
    const Words words = wordsOf(*pane.timeline);
    const QString sm = plainText(words.sm);
    const QString what =
        pane.open.empty() ? QStringLiteral("Resident %1 (0 to %2)")
                                .arg(metricName(*pane.timeline), metricAmount(*pane.timeline, frame.peak()))
                          : capitalized(words.block) + 's';
    const auto [first, last] = g.rowsInView(pane);
    const size_t all = pane.timeline->rows().size();
    // A figure has no scroll bar to tell that there is more.
    if (!frame.scene.minimap && last - first < all) {
        return QStringLiteral("%1 on %2 of %3 %4s").arg(what).arg(last - first).arg(all).arg(sm);
    }
    return what + " on each " + sm;
}

} // namespace

void paintScene(QPainter& painter, const Scene& scene, const Geometry& geometry, PaintCache* cache) {
    if (!scene.timeline) {
        return;
    }
    const std::unique_ptr<Canvas> canvas = Canvas::on(painter, geometry.left, geometry.width);
    Painting frame{painter,  scene,
                   geometry, scene.theme,
                   *canvas,  Ink(painter, scene.fontPixels, cache != nullptr ? &cache->texts : nullptr),
                   {}};
    const Coloring coloring(scene, geometry, *scene.timeline);

    for (const Tick& tick : geometry.ticks) {
        frame.gridXs.push_back(
            std::min(std::round(geometry.xOf(tick.time)), geometry.left + geometry.width - 1.0));
    }
    for (const QRectF plot : geometry.timePlots()) {
        for (const double x : frame.gridXs) {
            frame.ink.fill({x, plot.top(), 1, plot.height()}, scene.theme.grid);
        }
    }
    for (size_t i = 0; i < geometry.strips.size(); ++i) {
        paintStrip(frame, geometry.strips[i], cache != nullptr ? &cache->strips.at(i) : nullptr);
    }
    QRectF heading = geometry.legend;
    heading.setLeft(heading.left() +
                    frame.ink.text(heading, Qt::AlignLeft, rowsTitle(frame), scene.theme.text, Ink::strong));
    frame.legend(heading, coloring.legend());
    for (const QRect& axis : geometry.axes) {
        paintAxis(frame, axis);
    }
    paintTracks(frame, coloring);
    for (const Pane& pane : geometry.panes) {
        paintRows(frame, pane);
    }
    paintOccupancy(frame, coloring);
    paintFindings(frame);
}

void paintFrame(QImage& picture, const Scene& scene, const Geometry& geometry, PaintCache& cache) {
    picture.fill(scene.theme.background);
    QPainter painter(&picture);
    paintScene(painter, scene, geometry, &cache);
}

} // namespace smscope
