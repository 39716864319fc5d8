#include "app/paint/bands/host_band.h"

#include "app/paint/bands/item_line.h"
#include "app/paint/bands/streams_band.h"
#include "app/paint/scene/describe_host.h"
#include "app/support/text.h"

#include <QFontMetricsF>

namespace smscope {
namespace {

/// Where not all lines fit, each thread keeps its outermost operators and its calls before any deeper ones.
size_t depthOfHostLine(HostRef line) {
    return line.kind == HostKind::call ? 4 * line.lane : line.lane;
}

} // namespace

HostBand::HostBand(const Picture& picture) : Band(picture) {
    if (m_timeline.trace().host.empty()) {
        return;
    }
    // In a low picture, the GPU's own bands come first.
    const double spare = picture.bounds().height() - 14.0 * picture.lineHeight();
    const auto mostLines = static_cast<size_t>(std::max(3.0, 0.35 * spare / lineHeight()));
    // The band keeps its height while the view moves.
    m_room = std::min(linesIn(m_scene.overviewWindow()).size(), mostLines);
    m_lines = linesIn(m_scene.window);
    if (m_lines.size() > m_room) {
        std::ranges::stable_sort(m_lines, {}, depthOfHostLine);
        m_lines.resize(m_room);
        std::ranges::sort(m_lines, {},
                          [](Line line) { return std::tuple(line.thread, line.kind, line.lane); });
    }
}

const HostLane& HostBand::laneOf(Line line) const {
    return m_timeline.trace().host[line.thread].lanes(line.kind)[line.lane];
}

std::vector<HostBand::Line> HostBand::linesIn(TimeWindow window) const {
    const std::vector<HostThread>& threads = m_timeline.trace().host;
    const std::set<int> processes = processesInScope(m_scene);
    std::vector<Line> lines;
    for (size_t thread = 0; thread < threads.size(); ++thread) {
        if (!processes.contains(threads[thread].process)) {
            continue;
        }
        for (const HostKind kind : {HostKind::op, HostKind::call}) {
            for (Line line{thread, kind}; line.lane < threads[thread].lanes(kind).size(); ++line.lane) {
                if (hasItemIn(laneOf(line), window)) {
                    lines.push_back(line);
                }
            }
        }
    }
    return lines;
}

QString HostBand::labelOf(Line line) const {
    const bool isCall = line.kind == HostKind::call;
    if (m_timeline.trace().host.size() == 1) {
        return isCall ? "calls" : "operators";
    }
    return QStringLiteral("T%1 %2").arg(line.thread + 1).arg(isCall ? "calls" : "ops");
}

double HostBand::labelWidth(const QFontMetricsF& font) const {
    const size_t last = m_timeline.trace().host.size() - 1;
    return std::max(font.horizontalAdvance(labelOf({last, HostKind::op})),
                    font.horizontalAdvance(labelOf({last, HostKind::call})));
}

void HostBand::place(Stack& stack, const Room& /*room*/) {
    m_plot = stack.plot(static_cast<int>(static_cast<double>(m_room) * lineHeight()));
    // Room for the arrows.
    stack.gap();
    stack.gap();
}

/// The lines stand on the plot's foot, so that the calls are next to the streams.
QRectF HostBand::lineRect(size_t position) const {
    const QRectF plot = m_plot;
    const double top = plot.bottom() - lineHeight() * static_cast<double>(m_lines.size() - position);
    return {plot.left(), top, plot.width(), lineHeight() - 1};
}

QRectF HostBand::lineRectOf(HostRef event) const {
    const auto line = std::ranges::find(m_lines, Line{event.thread, event.kind, event.lane});
    return line == m_lines.end() ? QRectF() : lineRect(static_cast<size_t>(line - m_lines.begin()));
}

void HostBand::paint(const Painting& painting) const {
    const Theme& theme = painting.theme;
    painting.canvas->setClip(m_plot);
    for (size_t position = 0; position < m_lines.size(); ++position) {
        const Line line = m_lines[position];
        const QRectF rect = lineRect(position);
        const QColor color =
            line.kind == HostKind::op ? theme.tint(theme.accent, 0.25) : theme.tint(theme.good, 0.35);
        const auto colorOf = [rgb = color.rgb()](const HostEvent&) { return rgb; };
        for (const auto& bar :
             paintItemLine(painting, laneOf(line), rect, painting.columns(m_lines.size()), colorOf)) {
            if (bar.rect.width() > 3 * m_scene.fontPixels) {
                const SharedText& name = m_timeline.trace().host[line.thread].labels[bar.item->label].name;
                painting.ink.text(bar.rect.adjusted(4, 0, -3, 0), Qt::AlignLeft, plainText(name), theme.text,
                                  Ink::small);
            }
        }
        if (position == 0 || labelOf(m_lines[position - 1]) != labelOf(line)) {
            painting.ink.text(m_picture.gutter(rect), Qt::AlignLeft, labelOf(line), theme.mutedText,
                              Ink::small);
        }
    }
}

std::optional<QLineF> HostBand::arrowTo(const TrackItem& item) const {
    const Trace& trace = m_timeline.trace();
    const auto* streams = m_picture.band<StreamsBand>();
    const std::optional<HostRef> call =
        item.is_launch ? call_of(trace, trace.launches[item.index]) : call_of(trace, trace.spans[item.index]);
    if (!call || streams == nullptr) {
        return std::nullopt;
    }
    const QRectF line = lineRectOf(*call);
    const QRectF track = streams->trackRectOf(item);
    const TimeScale& scale = m_picture.scale();
    // A call that waits for its copy ends after that has started.
    const Ticks issued = std::min(event_of(trace, *call).time.end, item.time.start);
    QPointF from(scale.xOf(issued), line.isEmpty() ? m_plot.bottom() : line.center().y());
    const QPointF to(scale.xOf(item.time.start), track.top());
    if (track.isEmpty() || to.x() < scale.left || to.x() > scale.right()) {
        return std::nullopt;
    }
    // The call may lie far to the left of the view.
    if (from.x() < scale.left) {
        from = {static_cast<double>(scale.left), m_plot.bottom() + 2.0};
    }
    return QLineF(from, to);
}

std::vector<QLineF> HostBand::arrows() const {
    constexpr size_t fewLaunches = 16;
    const Trace& trace = m_timeline.trace();
    std::vector<TrackItem> items;
    const auto addLaunch = [&](LaunchIndex launch) {
        items.push_back({trace.launches[launch].time, static_cast<std::uint32_t>(launch)});
    };
    const std::optional<LaunchIndex> ofFinding =
        m_scene.highlighted ? m_scene.highlighted->launch : std::nullopt;
    if (const std::optional<TrackItem> selected = m_scene.selectedItem()) {
        items.push_back(*selected);
    } else if (ofFinding && *ofFinding < trace.launches.size()) {
        addLaunch(*ofFinding);
    } else if (m_picture.launchesInView().size() <= fewLaunches) {
        std::ranges::for_each(m_picture.launchesInView(), addLaunch);
    }
    std::vector<QLineF> lines;
    for (const TrackItem& item : items) {
        if (const std::optional<QLineF> arrow = arrowTo(item)) {
            lines.push_back(*arrow);
        }
    }
    return lines;
}

void HostBand::paintSelection(const Ink& ink) const {
    const Trace& trace = m_timeline.trace();
    const Selection& selection = m_scene.selection;
    const std::optional<HostRef> event =
        selection.launch ? call_of(trace, trace.launches[*selection.launch]) : selection.host;
    if (const QRectF line = event ? lineRectOf(*event) : QRectF(); !line.isEmpty()) {
        ink.outline(m_picture.scale().stretchOf(event_of(trace, *event).time, line), m_scene.theme);
    }
    for (const QLineF& arrow : arrows()) {
        ink.arrow(arrow, m_scene.theme.text);
    }
}

std::optional<Hit> HostBand::hitTest(QPointF point) const {
    std::optional<Hit> hit = hitOn(m_plot, point, Hit::Drag::pan);
    for (size_t position = 0; hit && position < m_lines.size(); ++position) {
        const QRectF rect = lineRect(position);
        const HostLane& lane = laneOf(m_lines[position]);
        const bool onLine = point.y() >= rect.top() && point.y() < rect.bottom() + 1;
        if (const HostEvent* event = onLine ? itemNear(lane, hit->time) : nullptr) {
            hit->host = m_lines[position];
            hit->host->position = static_cast<size_t>(event - lane.data());
            hit->rect = m_picture.scale().stretchOf(event->time, rect);
        }
    }
    return hit;
}

Description HostBand::describe(const Hit& hit) const {
    return hit.host ? describeHostEvent(m_scene, *hit.host) : Description();
}

} // namespace smscope
