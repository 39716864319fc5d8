#include "app/paint/picture/band.h"

#include "app/paint/canvas/ink.h"
#include "app/paint/picture/picture.h"

namespace smscope {

Band::Band(const Picture& picture)
    : m_picture(picture), m_scene(picture.scene()), m_timeline(*m_scene.timeline) {}

void Band::shade(const Ink& ink, const Finding& finding, const QColor& color) const {
    for (const TimePlot& plot : timePlots()) {
        if (!plot.isReference) {
            ink.fill(m_picture.scale().stretchOf(finding.where, plot.rect), color);
        }
    }
}

std::vector<QRectF> Band::timeCursorMarks(const TimeCursor& cursor) const {
    std::vector<QRectF> marks;
    for (const TimePlot& plot : timePlots()) {
        marks.push_back(m_picture.scale().lineAt(cursor.time, plot.rect));
    }
    return marks;
}

std::optional<Hit> Band::hitOn(const QRect& plot, QPointF point, Hit::Drag drag) const {
    // The right and bottom edges belong to the neighbours.
    if (plot.isEmpty() || !QRectF(plot).adjusted(0, 0, -0.01, -0.01).contains(point)) {
        return std::nullopt;
    }
    return Hit{.band = this, .drag = drag, .plot = plot, .time = m_picture.scale().pixelAt(point.x())};
}

std::optional<Hit> Band::hitTest(QPointF point) const {
    for (const TimePlot& plot : timePlots()) {
        if (const std::optional<Hit> hit = hitOn(plot.rect, point, Hit::Drag::measure)) {
            return hit;
        }
    }
    return std::nullopt;
}

Description Band::describe(const Hit& hit) const {
    const Scene scene{.timeline = hit.onReference ? m_scene.reference.timeline : m_scene.timeline,
                      .options = m_scene.options};
    if (hit.block) {
        return hit.inner ? describeInner(scene, *hit.block, *hit.inner) : describeBlock(scene, *hit.block);
    }
    // A launch with no blocks is drawn across the rows, though they know nothing of it.
    const bool launchHasNoBlocks = hit.launch && scene.timeline->blocks(*hit.launch).empty();
    if (hit.row && !launchHasNoBlocks) {
        return describeRow(scene, *hit.row, hit.time);
    }
    if (hit.span) {
        return describeSpan(scene, *hit.span);
    }
    return hit.launch ? describeLaunch(scene, *hit.launch) : Description();
}

} // namespace smscope
