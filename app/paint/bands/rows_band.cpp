#include "app/paint/bands/rows_band.h"

#include "app/paint/bands/bar_stretches.h"
#include "app/paint/bands/row_labels.h"
#include "app/paint/bands/row_painter.h"
#include "core/timeline/queries.h"

#include <cmath>

namespace smscope {
namespace {

/// Tall enough to label the longest launch's bars, and to tell any launch's slots apart.
double naturalLanesHeight(const Timeline& timeline, double laneHeight) {
    const std::optional<size_t> longest = timeline.longest_launch();
    const int labelledLanes = longest ? std::clamp(timeline.launches()[*longest].slots, 1, 8) : 1;
    int mostLanes = 1;
    for (const DeviceSummary& device : timeline.devices()) {
        mostLanes = std::max(mostLanes, device.peak_slots);
    }
    return std::max({labelledLanes * laneHeight, 1.4 * laneHeight, 2.0 * std::min(mostLanes, 64)});
}

double paddingOf(double rowHeight) {
    if (rowHeight >= 18) {
        return 2;
    }
    return rowHeight >= 8 ? 1 : 0;
}

/// The launch that a row shows as residency during `time`.
std::optional<size_t> launchOnRow(const Timeline& timeline, const Row& row, TimeWindow time) {
    for (const StepSeries* series : {&row.residency, &timeline.devices()[row.device].unplaced}) {
        if (const Sample sample = series->over(time.start, time.length()); sample.mean > 0) {
            return size_t{sample.owner};
        }
    }
    return std::nullopt;
}

} // namespace

RowsBand::RowsBand(const Picture& picture) : Band(picture) {
    if (m_scene.hasBaseline()) {
        m_layout.panes.push_back({Pane::of(m_scene, *m_scene.reference.timeline, m_scene.sms)});
    }
    m_layout.panes.push_back({Pane::of(m_scene, m_timeline, m_scene.sms)});
}

void RowsBand::place(Stack& stack, const Room& room) {
    const auto panes = static_cast<int>(m_layout.panes.size());
    for (Pane& pane : m_layout.panes) {
        if (panes > 1) {
            pane.heading = stack.heading();
        }
        pane.plot = stack.plot(room.rest.value_or(room.height / 3) / panes);
    }
}

void RowsBand::arrange() {
    const double natural = naturalRowHeight();
    RowLayout& layout = m_layout;
    layout.scale = m_picture.scale();
    layout.rowHeight = chooseRowHeight(natural);
    layout.padding = paddingOf(layout.rowHeight);
    const bool hasRoomForShading = layout.rowHeight >= std::max(2.4 * laneHeight(), 0.6 * natural);
    layout.shadingHeight = m_scene.options.shows(rowShadingKey) && hasRoomForShading ? 4 : 0;
    layout.visibleRows = layout.ownPane().plot.height() / layout.rowHeight;
    const double firstRow = m_scene.findsTail ? firstRowToShowTail() : m_scene.firstRow;
    layout.firstRow = std::clamp(firstRow, 0.0, layout.maxFirstRow());
    for (RowPane& pane : layout.panes) {
        chooseBarStretches(m_picture, layout, pane);
    }
}

double RowsBand::naturalRowHeight() const {
    double lanes = 0;
    for (const Pane& pane : m_layout.panes) {
        // A figure cannot be zoomed, so it keeps no room for bars that are too narrow to draw.
        const bool needsLanes = m_scene.minimap || hasWideBlocks(m_picture, pane);
        lanes = std::max(lanes,
                         needsLanes ? naturalLanesHeight(*pane.timeline, laneHeight()) : 1.5 * laneHeight());
    }
    const bool shaded = lanes >= 2 * laneHeight() && m_scene.options.shows(rowShadingKey);
    return lanes + (shaded ? 9 : 4);
}

double RowsBand::chooseRowHeight(double natural) const {
    const double room = m_layout.ownPane().plot.height();
    const auto rows = static_cast<double>(std::max<size_t>(m_layout.rowCount(), 1));
    const double toFitAll = room / rows;
    if (m_scene.rowHeight > 0) {
        return std::max(m_scene.rowHeight, std::min(toFitAll, natural));
    }
    const bool allFitWell = toFitAll >= std::max(0.45 * natural, 0.9 * laneHeight());
    if (m_scene.rowHeight == fitAllRows || allFitWell) {
        const double tallest = std::max(4 * natural, 8 * laneHeight());
        return std::min(toFitAll, tallest);
    }
    // A whole number of rows, and at least three.
    return room / std::max(std::min(rows, 3.0), std::floor(room / natural + 0.25));
}

/// Centres the first SM that is still busy in the last twentieth of the view, unless that shows anyway.
double RowsBand::firstRowToShowTail() const {
    const double end = std::min(m_scene.window.end, static_cast<double>(m_timeline.time().end));
    const double length = 0.05 * (end - m_scene.window.start);
    const std::vector<size_t>& rows = m_layout.ownPane().rows;
    const auto busy = std::ranges::find_if(rows, [&](size_t row) {
        return length > 0 && m_timeline.rows()[row].residency.over(end - length, length).mean > 0;
    });
    const auto position = static_cast<double>(busy - rows.begin());
    if (busy == rows.end() || position + 1 <= m_layout.visibleRows) {
        return 0;
    }
    return position - std::floor((m_layout.visibleRows - 1) / 2);
}

std::vector<TimePlot> RowsBand::timePlots() const {
    std::vector<TimePlot> plots;
    for (const Pane& pane : m_layout.panes) {
        plots.push_back({pane.plot, pane.isReference});
    }
    return plots;
}

void RowsBand::paint(const Painting& painting) const {
    const QColor muted = painting.theme.mutedText;
    for (const RowPane& pane : m_layout.panes) {
        if (!pane.heading.isEmpty()) {
            painting.ink.text(pane.heading, Qt::AlignLeft, roleOf(m_scene, pane), muted, Ink::strong);
        }
        if (const auto [first, last] = m_layout.rowsInView(pane); first == last) {
            painting.ink.text(pane.plot, Qt::AlignHCenter,
                              "No SMs to show: name the device to get an estimated layout.", muted);
            continue;
        }
        paintRows(painting, m_layout, pane);
        paintRowLabels(m_picture, painting.ink, m_layout, pane);
    }
}

void RowsBand::shade(const Ink& ink, const Finding& finding, const QColor& color) const {
    const Pane& pane = m_layout.ownPane();
    shadeRowsOf(finding, pane, ink, color, [&](size_t position) {
        return m_layout.scale.stretchOf(finding.where, m_layout.rowRect(pane, position));
    });
}

void RowsBand::paintSelection(const Ink& ink) const {
    if (const std::optional<BlockRef> block = m_scene.selection.block()) {
        ink.outline(m_layout.blockRect(*block), m_scene.theme, 2);
    }
}

std::optional<Hit> RowsBand::hitTest(QPointF point) const {
    for (const RowPane& pane : m_layout.panes) {
        std::optional<Hit> hit = hitOn(pane.plot, point, Hit::Drag::pan);
        if (!hit) {
            continue;
        }
        hit->onReference = pane.isReference;
        const auto position =
            static_cast<size_t>(m_layout.firstRow + (point.y() - pane.plot.top()) / m_layout.rowHeight);
        if (position >= pane.rows.size()) {
            return hit;
        }
        hit->row = pane.rows[position];
        if (pane.lanesAt(hit->time.start) > 0) {
            findBlock(pane, position, point.y(), *hit);
        } else {
            hit->launch = launchOnRow(*pane.timeline, pane.rowAt(position), hit->time);
        }
        return hit;
    }
    return std::nullopt;
}

/// In the lane at `y`, within two pixels of the hit's time.
void RowsBand::findBlock(const RowPane& pane, size_t position, double y, Hit& hit) const {
    const std::vector<Slot>& slots = pane.rowAt(position).slots;
    const int lanes = pane.lanesAt(hit.time.start);
    for (size_t slot = 0; slot < std::min(slots.size(), static_cast<size_t>(lanes)); ++slot) {
        const QRectF lane = m_layout.laneRect(pane, position, slot, lanes);
        if (y < lane.top() - 0.5 || y >= lane.bottom() + 0.5) {
            continue;
        }
        hit.block = block_near(*pane.timeline, slots[slot], hit.time.start, 2 * hit.time.length());
        if (hit.block) {
            const Block& block = pane.timeline->block(*hit.block);
            hit.launch = hit.block->launch;
            hit.rect = m_layout.scale.stretchOf({block.start, block.end}, lane) & QRectF(pane.plot);
            return;
        }
    }
}

const RowLayout& rowLayoutOf(const Picture& picture) {
    static const RowLayout none;
    const auto* rows = picture.band<RowsBand>();
    return rows != nullptr ? rows->layout() : none;
}

} // namespace smscope
