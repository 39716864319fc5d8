// What is drawn over the chart: findings and the selection.

#include "app/paint/frame.h"

#include <cmath>

namespace smscope {
namespace {

QColor translucent(QColor color, double opacity) {
    color.setAlphaF(static_cast<float>(opacity));
    return color;
}

void shadeFinding(const Painting& frame, const Finding& finding) {
    const Geometry& g = frame.geometry;
    const Timeline& timeline = *frame.scene.timeline;
    const QColor shade = translucent(frame.theme.warning, frame.theme.greyscale ? 0.1 : 0.17);
    const int device = finding.launch && *finding.launch < timeline.launches().size()
                           ? timeline.launches()[*finding.launch].device
                           : -1;
    // Runs of rows, so that no seams show between them.
    const auto shadeRows = [&](const Pane& pane, const auto& rectOf) {
        QRectF run;
        for (size_t position = 0; position <= pane.rows.size(); ++position) {
            const Row* row = position < pane.rows.size() ? &timeline.rows()[pane.rows[position]] : nullptr;
            if (row != nullptr && (device < 0 || row->device == device) &&
                (finding.sms.empty() || std::ranges::count(finding.sms, row->sm) > 0)) {
                run |= rectOf(position);
            } else {
                frame.ink.fill(std::exchange(run, QRectF()) & QRectF(pane.plot), shade);
            }
        }
    };
    if (const auto strip = std::ranges::find(g.strips, false, &Pane::isReference); strip != g.strips.end()) {
        const double from = g.stripXOf(static_cast<double>(finding.where.start));
        const double width = std::max(1.0, g.stripXOf(static_cast<double>(finding.where.end)) - from);
        const double height = strip->plot.height() / std::max(1.0, static_cast<double>(strip->rows.size()));
        shadeRows(*strip, [&](size_t position) {
            return QRectF(from, strip->plot.top() + height * static_cast<double>(position), width, height);
        });
    }
    if (!g.panes.empty()) {
        shadeRows(g.panes.back(), [&](size_t position) {
            return g.stretchOf(finding.where, g.rowRect(g.panes.back(), position));
        });
    }
    frame.ink.fill(g.stretchOf(finding.where, g.streams), shade);
    for (const OccupancyPanel& panel : g.occupancy) {
        frame.ink.fill(g.stretchOf(finding.where, panel.plot), shade);
    }
}

void markFinding(const Painting& frame, const Finding& finding, std::vector<QRectF>& taken) {
    const Geometry& g = frame.geometry;
    const std::vector<QRect> plots = g.timePlots();
    const double x = std::round(g.xOf(static_cast<double>(finding.where.start))) + 0.5;
    if (finding.marker.empty() || plots.empty() || x < g.left || x > g.left + g.width) {
        return;
    }
    const QRectF plot = plots.back();
    const QString text = QString::fromStdString(finding.marker);
    const double width = std::min(frame.ink.widthOf(text, Ink::small) + 0.6 * g.line, plot.width());
    // Left of a tail the plot is full, so a label there hides nothing.
    const bool toTheLeft =
        x + 3 + width > plot.right() || (finding.kind == FindingKind::tail && x - 3 - width >= plot.left());
    QRectF label(toTheLeft ? std::max(plot.left(), x - 3 - width) : x + 3, plot.bottom() - g.line, width,
                 g.line - 2);
    while (std::ranges::any_of(taken, [&](const QRectF& other) { return other.intersects(label); })) {
        label.translate(0, -g.line);
    }
    if (label.top() < plot.top() - 1) {
        return;
    }
    for (const QRectF each : plots) {
        if (g.panes.size() < 2 || each != g.panes.front().plot) {
            frame.ink.dashes({x, each.top(), x, each.bottom()}, frame.theme.warning);
        }
    }
    taken.push_back(frame.ink.badge(label, Qt::AlignLeft, text, frame.theme.warning,
                                    translucent(frame.theme.background, 0.9)));
}

void paintRange(const Ink& ink, const Scene& scene, const Geometry& g, TimeRange range) {
    for (const QRect& plot : g.timePlots()) {
        const QRectF stretch = g.stretchOf(range, plot);
        if (!stretch.isEmpty()) {
            ink.fill(stretch, translucent(scene.theme.text, 0.1));
            ink.fill({stretch.topLeft(), QSizeF(1, stretch.height())}, scene.theme.text);
            ink.fill({stretch.right() - 1, stretch.top(), 1, stretch.height()}, scene.theme.text);
        }
    }
    if (const QRectF onAxis = g.stretchOf(range, g.axes.front()); !onAxis.isEmpty()) {
        const QString text = TimeFormat(scene).length(static_cast<double>(range.length()));
        const double width = ink.widthOf(text, Ink::strong) + g.line;
        const double left =
            std::max<double>(g.left, std::min(onAxis.center().x() - width / 2, g.left + g.width - width));
        ink.fill({onAxis.left(), onAxis.bottom() - 2, onAxis.width(), 2}, scene.theme.text);
        ink.badge({left, onAxis.top(), width, onAxis.height()}, Qt::AlignHCenter, text,
                  scene.theme.background, scene.theme.text, Ink::strong);
    }
}

QRectF launchRect(const Timeline& timeline, const Geometry& g, size_t launch) {
    const TimeRange time = timeline.trace().launches[launch].time;
    for (size_t position = 0; position < g.tracks.size(); ++position) {
        const auto items =
            std::ranges::equal_range(timeline.tracks()[g.tracks[position]].items, time.start, {},
                                     [](const TrackItem& item) { return item.time.start; });
        if (std::ranges::any_of(
                items, [&](const TrackItem& item) { return item.is_launch && item.index == launch; })) {
            return g.stretchOf(time, g.trackRect(position));
        }
    }
    return {};
}

} // namespace

void paintFindings(const Painting& frame) {
    constexpr size_t maxMarkers = 3;
    const Scene& scene = frame.scene;
    std::vector<QRectF> taken;
    std::vector<const Finding*> marked;
    const auto mark = [&](const Finding& finding) {
        const auto looksTheSame = [&](const Finding* other) {
            return other->marker == finding.marker &&
                   std::abs(static_cast<double>(other->where.start - finding.where.start)) <
                       3 * scene.window.length() / frame.geometry.width;
        };
        if (taken.size() < maxMarkers && std::ranges::none_of(marked, looksTheSame)) {
            const size_t before = taken.size();
            markFinding(frame, finding, taken);
            marked.resize(marked.size() + taken.size() - before, &finding);
        }
    };
    if (scene.highlighted) {
        shadeFinding(frame, *scene.highlighted);
        mark(*scene.highlighted);
    }
    std::ranges::for_each(scene.findings, mark);
}

void paintSelection(QPainter& painter, const Scene& scene, const Geometry& geometry) {
    if (!scene.timeline) {
        return;
    }
    const Ink ink(painter, scene.fontPixels);
    const auto outline = [&](const QRectF& rect, double thickness) {
        if (!rect.isEmpty()) {
            ink.frame(rect, scene.theme.background, thickness + 1);
            ink.frame(rect, scene.theme.text, thickness);
        }
    };
    const QRectF view = geometry.panes.empty() ? QRectF() : geometry.viewOnStrip();
    if (scene.minimap) {
        outline(view, 1);
    } else if (!view.isEmpty() && scene.sms.empty() && geometry.maxFirstRow() > 0) {
        // Beside the strip, since a frame could hide the one SM that matters.
        for (const double x : {view.left() - 4, view.right() + 1}) {
            ink.fill({x, view.top(), 3, std::max(view.height(), 3.0)}, scene.theme.text);
        }
    }
    const Selection& selection = scene.selection;
    if (selection.range) {
        paintRange(ink, scene, geometry, *selection.range);
    }
    if (selection.launch) {
        outline(launchRect(*scene.timeline, geometry, *selection.launch), 1);
    }
    if (const auto block = selection.block()) {
        outline(geometry.blockRect(*block), 2);
    }
}

} // namespace smscope
