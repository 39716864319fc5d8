// Geometry's constructor: shares the area out among the panels.

#include "app/paint/describe.h"
#include "app/paint/detail.h"

#include <QFontMetricsF>

#include <cmath>

namespace smscope {
namespace {

std::vector<size_t> orderedRows(const Timeline& timeline, RowOrder order, const std::vector<int>& sms) {
    const std::vector<Row>& all = timeline.rows();
    std::vector<size_t> rows;
    for (size_t i = 0; i < all.size(); ++i) {
        if (sms.empty() || std::ranges::count(sms, all[i].sm) > 0) {
            rows.push_back(i);
        }
    }
    if (order != RowOrder::sm) {
        // As unsigned, so that SMs of no group come last.
        std::ranges::stable_sort(rows, {}, [&](size_t i) {
            return std::pair(all[i].device, static_cast<unsigned>(groupOf(all[i], order)));
        });
    }
    return rows;
}

/// Tall enough to label the longest launch's bars, and to tell any launch's slots apart.
double naturalLanesHeight(const Timeline& timeline, double laneHeight) {
    const auto longest = std::ranges::max_element(
        timeline.launches(), {}, [](const LaunchSummary& launch) { return launch.time.length(); });
    const int usual = longest == timeline.launches().end() ? 1 : std::clamp(longest->slots, 1, 8);
    int peak = 1;
    for (const DeviceSummary& device : timeline.devices()) {
        peak = std::max(peak, device.peak_slots);
    }
    return std::max({usual * laneHeight, 1.4 * laneHeight, 2.0 * std::min(peak, 64)});
}

class LayoutBuilder {
public:
    LayoutBuilder(const Scene& scene, Geometry& geometry)
        : m_scene(scene), m_timeline(*scene.timeline), g(geometry), m_metrics(uiFont(scene.fontPixels)) {}

    void build(double maxBars) {
        g.line = qRound(m_scene.fontPixels * 1.5);
        g.window = m_scene.window;
        g.stripWindow = m_scene.minimap ? m_scene.wholeWindow() : m_scene.window;
        g.launchesInView = launchesIn(m_timeline, g.window);
        chooseTracks();
        placeColumns();
        placePanels();
        if (!g.panes.empty()) {
            sizeRows();
        }
        for (Pane& pane : g.panes) {
            chooseDetail(g, pane, maxBars);
        }
    }

private:
    [[nodiscard]] std::vector<Pane> panesFor(bool withReference, const std::vector<int>& sms) const {
        const auto paneOf = [&](const TimelinePtr& timeline, bool isReference) {
            return Pane{timeline, isReference, {}, {}, orderedRows(*timeline, m_scene.options.rowOrder, sms)};
        };
        std::vector<Pane> panes{paneOf(m_scene.timeline, false)};
        if (withReference) {
            panes.insert(m_scene.hasBaseline() ? panes.begin() : panes.end(),
                         paneOf(m_scene.reference.timeline, true));
        }
        return panes;
    }

    void chooseTracks() {
        const std::vector<Track>& tracks = m_timeline.tracks();
        const bool worthShowing =
            m_timeline.launches().size() > 1 || !m_timeline.trace().spans.empty() || m_scene.hasPrediction();
        if (!m_scene.options.showStreams || !worthShowing) {
            return;
        }
        const auto tracksIn = [&](TimeWindow window) {
            std::vector<size_t> found;
            for (size_t i = 0; i < tracks.size(); ++i) {
                const auto item = std::ranges::partition_point(tracks[i].items, [&](const TrackItem& it) {
                    return static_cast<double>(it.time.end) < window.start;
                });
                if (item != tracks[i].items.end() && static_cast<double>(item->time.start) < window.end) {
                    found.push_back(i);
                }
            }
            return found;
        };
        // Where there is room, tracks keep their places while the view moves.
        g.tracks = tracksIn(g.stripWindow);
        m_trackRoom = std::min(g.tracks.size(),
                               static_cast<size_t>(std::max(2.0, 0.17 * g.bounds.height() / (0.8 * g.line))));
        if (g.tracks.size() > m_trackRoom) {
            g.tracks = tracksIn(g.window);
        }
        g.hiddenTracks = g.tracks.size() - std::min(g.tracks.size(), m_trackRoom);
        g.tracks.resize(g.tracks.size() - g.hiddenTracks);
    }

    void placeColumns() {
        double labels = 4.2 * m_scene.fontPixels;
        if (!m_timeline.rows().empty()) {
            const Row& last = m_timeline.rows().back();
            const QString device = m_timeline.devices().size() > 1
                                       ? deviceLabel(m_timeline.trace(), last.device) + ' '
                                       : QString();
            labels = std::max(labels,
                              m_metrics.horizontalAdvance(device + smLabel(m_timeline, last.device, last.sm) +
                                                          (last.simds.empty() ? "0" : "0 SIMD 0")));
        }
        // From the tracks of the whole trace, so that the plots do not move while zooming.
        for (size_t i = 0; m_trackRoom > 0 && i < std::min<size_t>(m_timeline.tracks().size(), 32); ++i) {
            if (const Track& track = m_timeline.tracks()[i]; track.depth == 0) {
                labels = std::max(labels,
                                  0.94 * m_metrics.horizontalAdvance(trackLabel(m_timeline.trace(), track)));
            }
        }
        g.left =
            g.bounds.left() + static_cast<int>(std::min(labels, 0.2 * g.bounds.width())) + m_scene.fontPixels;
        g.width = std::max(1, g.bounds.right() + 1 - g.left);

        const TimeFormat format(m_scene);
        const double perPixel = g.window.length() / g.width;
        const double label =
            m_metrics.horizontalAdvance(format.instant(g.window.end, g.window.length() / 20));
        g.ticks = format.ticks(g.window, perPixel * std::max(1.6 * label, 6.0 * m_scene.fontPixels));
    }

    /// Whole pixels per row where that is near what was wanted, since uneven rows shimmer.
    [[nodiscard]] int stripHeight(const Pane& strip, double wanted) const {
        const auto rows = static_cast<double>(std::max<size_t>(strip.rows.size(), 1));
        const double perRow = wanted / rows;
        return static_cast<int>(perRow < 0.75 ? wanted
                                              : rows * std::min(std::floor(perRow + 0.25), 0.8 * g.line));
    }

    void placePanels() {
        const ViewOptions& options = m_scene.options;
        const int height = g.bounds.height();
        const int heading = g.line + 2;
        const int gap = g.line / 3;
        if (options.showStrip) {
            g.strips = panesFor(m_scene.reference.timeline != nullptr, {});
        }
        if (options.showBlocks) {
            g.panes = panesFor(m_scene.hasBaseline(), m_scene.sms);
        }
        const size_t devices = m_timeline.devices().size();
        const int panels = !options.showOccupancy || devices == 0 ? 0
                           : devices <= 4                         ? static_cast<int>(devices)
                                                                  : 1;
        const int strips = static_cast<int>(g.strips.size());
        const int panes = static_cast<int>(g.panes.size());
        const bool secondAxis =
            panels > 0 && (panes > 0 || m_trackRoom > 0) && (!m_scene.minimap || height > 40 * g.line);
        const bool firstAxis = panes > 0 || m_trackRoom > 0 || panels == 0;
        const int trackHeight =
            std::min(static_cast<int>(m_trackRoom) * (g.line + 1), std::max(2 * g.line, height * 17 / 100));

        const int fixed = strips * (heading + gap) + heading + (firstAxis ? g.line : 0) +
                          (m_trackRoom > 0 ? trackHeight + gap : 0) + (panes > 1 ? panes * heading : 0) +
                          (panels > 0 ? heading + (panels + 1) * gap : 0) +
                          (secondAxis || !firstAxis ? g.line + 3 : 0);
        const int room = std::max(height - fixed, 0);
        const double stripShare = strips == 0   ? 0
                                  : panes == 0  ? (panels == 0 ? 1 : 0.6)
                                  : strips == 1 ? 0.2
                                                : 0.27;
        int rest = room;
        for (Pane& strip : g.strips) {
            const double wanted = stripShare * room / strips;
            strip.plot.setHeight(
                std::max(1, panes == 0 ? static_cast<int>(wanted) : stripHeight(strip, wanted)));
            rest -= strip.plot.height();
        }
        const int panelHeight = panels == 0  ? 0
                                : panes == 0 ? rest / panels
                                             : room * (panels == 1 ? 19 : 28) / 100 / panels;
        rest -= panels * panelHeight;

        int y = g.bounds.top();
        const auto plot = [&](int its) {
            return QRect(g.left, std::exchange(y, y + std::max(its, 1)), g.width, std::max(its, 1));
        };
        const auto title = [&] { return plot(heading).adjusted(g.bounds.left() - g.left, 0, 0, 0); };
        for (Pane& strip : g.strips) {
            strip.heading = title();
            strip.plot = plot(strip.plot.height());
            y += gap;
        }
        g.legend = title();
        if (firstAxis) {
            g.axes.push_back(plot(g.line));
        }
        if (m_trackRoom > 0) {
            g.streams = plot(trackHeight);
            y += gap;
        }
        for (Pane& pane : g.panes) {
            pane.heading = panes > 1 ? title() : QRect();
            pane.plot = plot(rest / panes);
        }
        if (panels > 0) {
            y += gap;
            g.occupancyHeading = title();
        }
        for (int i = 0; i < panels; ++i) {
            y += gap;
            g.occupancy.push_back({plot(panelHeight), static_cast<size_t>(i), panels == 1 ? devices : 1});
        }
        if (secondAxis || !firstAxis) {
            y += 3; // Clear of the label of zero.
            g.axes.push_back(plot(g.line));
        }
    }

    void sizeRows() {
        const double room = g.panes.back().plot.height();
        const double lane = 0.92 * m_scene.fontPixels;
        double rows = 1;
        double lanes = 0;
        for (const Pane& pane : g.panes) {
            rows = std::max(rows, static_cast<double>(pane.rows.size()));
            // A figure cannot be zoomed, so it keeps no room for bars that are too narrow to draw.
            const bool needsLanes = m_scene.minimap || hasWideBlocks(*pane.timeline, g.window, g.width);
            lanes = std::max(lanes, needsLanes ? naturalLanesHeight(*pane.timeline, lane) : 1.5 * lane);
        }
        const double natural = lanes + (lanes >= 2 * lane && m_scene.options.shadeRows ? 9 : 4);
        const double fitted = room / rows;
        if (m_scene.rowHeight > 0) {
            g.rowHeight = std::max(m_scene.rowHeight, std::min(fitted, natural));
        } else if (m_scene.rowHeight == fitAllRows || fitted >= std::max(0.45 * natural, 0.9 * lane)) {
            g.rowHeight = std::min(fitted, std::max(4 * natural, 8 * lane));
        } else {
            g.rowHeight = room / std::max(std::min(rows, 3.0), std::floor(room / natural + 0.25));
        }
        g.visibleRows = room / g.rowHeight;
        g.firstRow =
            std::clamp(m_scene.findsTail ? firstRowForTail() : m_scene.firstRow, 0.0, g.maxFirstRow());
        g.rowPadding = g.rowHeight >= 18 ? 2 : g.rowHeight >= 8 ? 1 : 0;
        g.bandHeight =
            m_scene.options.shadeRows && g.rowHeight >= std::max(2.4 * lane, 0.6 * natural) ? 4 : 0;
    }

    [[nodiscard]] double firstRowForTail() const {
        const double end = std::min(g.window.end, static_cast<double>(m_timeline.time().end));
        const double length = 0.05 * (end - g.window.start);
        const std::vector<size_t>& rows = g.panes.back().rows;
        const auto busy = std::ranges::find_if(rows, [&](size_t row) {
            return length > 0 && m_timeline.rows()[row].residency.over(end - length, length).mean > 0;
        });
        const auto position = static_cast<double>(busy - rows.begin());
        return busy == rows.end() || position + 1 <= g.visibleRows
                   ? 0
                   : position - std::floor((g.visibleRows - 1) / 2);
    }

    const Scene& m_scene;
    const Timeline& m_timeline;
    Geometry& g;
    QFontMetricsF m_metrics;
    size_t m_trackRoom = 0;
};

} // namespace

int groupOf(const Row& row, RowOrder order) {
    return order == RowOrder::gpc ? row.gpc : order == RowOrder::clusterGroup ? row.cluster_group : -1;
}

QString trackLabel(const Trace& trace, const Track& track) {
    if (track.device) {
        return streamLabel(trace, *track.device, track.process, track.id);
    }
    return trace.processes.size() > 1 ? QStringLiteral("P%1 host").arg(track.process)
                                      : QStringLiteral("host");
}

Geometry::Geometry(const Scene& scene, QRect area, double maxBars) : bounds(area) {
    if (scene.timeline) {
        LayoutBuilder(scene, *this).build(maxBars);
    }
}

} // namespace smscope
