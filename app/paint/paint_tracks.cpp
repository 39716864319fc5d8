#include "app/paint/describe.h"
#include "app/paint/frame.h"
#include "app/paint/gallop.h"
#include "app/support/text.h"

namespace smscope {
namespace {

/// Waits and predictions are drawn launch by launch, so only while there are few in view.
constexpr size_t maxAnnotatedLaunches = 200;

QString itemName(const Trace& trace, const TrackItem& item) {
    if (!item.is_launch) {
        return plainText(trace.spans[item.index].name);
    }
    const LaunchTrace& launch = trace.launches[item.index];
    return plainText(launch.name) + (launch.measurements->distorted ? " (slowed by recording)" : "");
}

void outlinePrediction(const Painting& frame, size_t index, const QRectF& rect) {
    const Geometry& g = frame.geometry;
    if (frame.scene.hasPrediction() && index < frame.scene.reference.timeline->launches().size()) {
        const QRectF predicted =
            g.stretchOf(frame.scene.reference.timeline->launches()[index].time, rect).adjusted(0, 0, 0, -1);
        if (!predicted.isEmpty()) {
            for (const QLineF& side : {QLineF(predicted.topLeft(), predicted.topRight()),
                                       QLineF(predicted.bottomLeft(), predicted.bottomRight()),
                                       QLineF(predicted.topLeft(), predicted.bottomLeft()),
                                       QLineF(predicted.topRight(), predicted.bottomRight())}) {
                frame.ink.dashes(side, frame.theme.text);
            }
        }
    }
}

void paintTrack(const Painting& frame, const Coloring& coloring, const Track& track, const QRectF& rect) {
    const Geometry& g = frame.geometry;
    const Trace& trace = frame.scene.timeline->trace();
    const Columns columns = columnsOver(g.window, frame.canvas.columns(g.tracks.size()));
    const double perColumn = rect.width() / columns.count;
    const QRgb copyColor = frame.theme.neutral.rgb();
    const QRgb rangeColor = frame.theme.tint(frame.theme.neutral, 0.45).rgb();
    const bool annotated = g.launchesInView.size() <= maxAnnotatedLaunches;
    std::vector<QRgb> colors = frame.backdrop(columns.count);
    std::vector<std::tuple<const TrackItem*, QRectF, QRgb>> bars;

    auto item = track.items.begin();
    for (int drawn = 0; drawn < columns.count; ++item) {
        item = gallop(item, track.items.end(),
                      [&](const TrackItem& it) { return columns.column_at(it.time.end) < drawn; });
        if (item == track.items.end() || columns.column_at(item->time.start) >= columns.count) {
            break;
        }
        const int from = static_cast<int>(std::max<double>(columns.column_at(item->time.start), drawn));
        drawn =
            std::max(from + 1, qRound(std::min<double>(columns.column_at(item->time.end), columns.count)));
        const QRgb fill = item->is_launch ? coloring.solid(item->index)
                          : track.device  ? copyColor
                                          : rangeColor;
        std::fill(colors.begin() + from,
                  colors.begin() + (drawn - from > 3 && drawn < columns.count ? drawn - 1 : drawn), fill);
        if (annotated || (drawn - from) * perColumn > 3 * frame.scene.fontPixels) {
            bars.emplace_back(
                &*item,
                QRectF(rect.left() + from * perColumn, rect.top(), (drawn - from) * perColumn, rect.height()),
                fill);
        }
    }
    frame.canvas.line(rect, colors);

    for (const auto& [it, bar, fill] : bars) {
        if (rect.height() >= frame.scene.fontPixels && bar.width() > 3 * frame.scene.fontPixels) {
            frame.ink.text(bar.adjusted(4, 0, -3, 0), Qt::AlignLeft, itemName(trace, *it),
                           QColor(Coloring::inkOn(fill)), Ink::small);
        }
        if (!annotated || !it->is_launch) {
            continue;
        }
        // A thin line shows how long it waited with its stream free.
        if (const auto issued = trace.launches[it->index].issued) {
            const Ticks from = it == track.items.data() ? *issued : std::max(*issued, (it - 1)->time.end);
            const QRectF wait = g.stretchOf({from, it->time.start}, {0, rect.center().y(), 0, 1});
            frame.ink.fill(wait.width() > 3 ? wait : QRectF(), QColor(fill));
        }
        outlinePrediction(frame, it->index, rect);
    }
}

} // namespace

void paintTracks(const Painting& frame, const Coloring& coloring) {
    const Geometry& g = frame.geometry;
    const Timeline& timeline = *frame.scene.timeline;
    frame.canvas.setClip(g.streams);
    for (size_t position = 0; position < g.tracks.size(); ++position) {
        const Track& track = timeline.tracks()[g.tracks[position]];
        const QRectF rect = g.trackRect(position);
        paintTrack(frame, coloring, track, rect);
        if (track.depth == 0 || position == 0) {
            frame.ink.text(frame.gutter(rect), Qt::AlignLeft, trackLabel(timeline.trace(), track),
                           frame.theme.mutedText, Ink::small);
        }
    }
    if (g.hiddenTracks > 0) {
        frame.ink.badge(g.trackRect(g.tracks.size() - 1), Qt::AlignRight,
                        QStringLiteral("%1 more tracks").arg(g.hiddenTracks), frame.theme.mutedText,
                        frame.theme.panel);
    }
}

} // namespace smscope
