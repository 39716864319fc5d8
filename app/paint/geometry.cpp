#include "app/paint/geometry.h"

#include "core/timeline/queries.h"

#include <cmath>

namespace smscope {

int Pane::lanesAt(double time) const {
    const auto stretch = std::ranges::upper_bound(open, time, {}, &OpenStretch::end);
    return stretch != open.end() && stretch->start <= time ? stretch->lanes : 0;
}

QRectF Geometry::stretchOf(TimeRange time, const QRectF& plot) const {
    const double from = std::max<double>(xOf(static_cast<double>(time.start)), left);
    const double to = std::min<double>(xOf(static_cast<double>(time.end)), left + width);
    return to < from ? QRectF() : QRectF(from, plot.top(), std::max(to - from, 1.0), plot.height());
}

double Geometry::maxFirstRow() const {
    size_t rows = 0;
    for (const Pane& pane : panes) {
        rows = std::max(rows, pane.rows.size());
    }
    return std::max(0.0, static_cast<double>(rows) - visibleRows);
}

std::pair<size_t, size_t> Geometry::rowsInView(const Pane& pane) const {
    const size_t last =
        std::min(pane.rows.size(), static_cast<size_t>(std::ceil(firstRow + visibleRows - 1e-6)));
    return {std::min(static_cast<size_t>(firstRow), last), last};
}

QRectF Geometry::rowRect(const Pane& pane, size_t position) const {
    const double top = pane.plot.top() + (static_cast<double>(position) - firstRow) * rowHeight;
    return {static_cast<double>(left), top, static_cast<double>(width), rowHeight};
}

QRectF Geometry::laneRect(const Pane& pane, size_t position, size_t slot, int lanes) const {
    QRectF lane = rowRect(pane, position);
    const double height = (rowHeight - 2 * rowPadding - bandHeight) / lanes;
    lane.moveTop(lane.top() + rowPadding + height * static_cast<double>(slot));
    lane.setHeight(height >= 4 ? height - 1 : height);
    return lane;
}

QRectF Geometry::bandRect(const Pane& pane, size_t position) const {
    QRectF band = rowRect(pane, position);
    band.setTop(band.bottom() - bandHeight);
    return band.translated(0, -1);
}

QRectF Geometry::trackRect(size_t position) const {
    const double height = std::min<double>(line + 1, streams.height() / static_cast<double>(tracks.size()));
    return {static_cast<double>(left), streams.top() + height * static_cast<double>(position),
            static_cast<double>(width), height - 1};
}

QRectF Geometry::blockRect(BlockRef ref) const {
    if (panes.empty()) {
        return {};
    }
    const Pane& pane = panes.back();
    const Block& block = pane.timeline->block(ref);
    const Place place = place_of(*pane.timeline, ref);
    const auto row = std::ranges::find(pane.rows, place.row);
    if (row == pane.rows.end()) {
        return {};
    }
    const auto position = static_cast<size_t>(row - pane.rows.begin());
    const int lanes = pane.lanesAt((std::max(window.start, static_cast<double>(block.start)) +
                                    std::min(window.end, static_cast<double>(block.end))) /
                                   2);
    const bool isBar = std::cmp_less(place.slot, lanes);
    return stretchOf({block.start, block.end},
                     isBar ? laneRect(pane, position, place.slot, lanes) : rowRect(pane, position)) &
           QRectF(pane.plot);
}

QRectF Geometry::viewOnStrip() const {
    if (strips.empty()) {
        return {};
    }
    const auto strip = std::ranges::find(strips, false, &Pane::isReference);
    QRectF view = strip->plot;
    const double from = stripXOf(window.start);
    view.setLeft(from);
    view.setRight(std::max(stripXOf(window.end), from + 2));
    if (!panes.empty() && !strip->rows.empty() && panes.back().rows.size() == strip->rows.size()) {
        const double perRow = view.height() / static_cast<double>(strip->rows.size());
        view.setTop(view.top() + firstRow * perRow);
        view.setHeight(std::max(2.0, visibleRows * perRow));
    }
    return view & QRectF(strip->plot);
}

std::vector<QRect> Geometry::timePlots() const {
    std::vector<QRect> plots;
    if (!streams.isEmpty()) {
        plots.push_back(streams);
    }
    for (const Pane& pane : panes) {
        plots.push_back(pane.plot);
    }
    for (const OccupancyPanel& panel : occupancy) {
        plots.push_back(panel.plot);
    }
    return plots;
}

} // namespace smscope
