// The ways in which a TimelineChart moves.

#include "app/ui/views/timeline/chart.h"
#include "core/timeline/queries.h"

namespace smscope {
namespace {

/// The first block in view that is drawn as a bar.
std::optional<BlockRef> firstBlockInView(const Geometry& g) {
    if (g.panes.empty() || g.panes.back().open.empty()) {
        return std::nullopt;
    }
    const Pane& pane = g.panes.back();
    const TimeWindow open = pane.open.front();
    for (auto [position, last] = g.rowsInView(pane); position < last; ++position) {
        for (const Slot& slot : pane.timeline->rows()[pane.rows[position]].slots) {
            if (const auto block = block_near(*pane.timeline, slot, open.start, open.length())) {
                return block;
            }
        }
    }
    return std::nullopt;
}

} // namespace

void TimelineChart::setWindow(TimeWindow window) {
    edit([&](Scene& scene) { scene.window = window; });
}

void TimelineChart::zoom(double factor, double x) {
    const Geometry& g = chartGeometry();
    const double share = std::clamp((x - g.left) / g.width, 0.0, 1.0);
    const TimeWindow window = m_scene.window;
    const double length = std::max(window.length() / factor, shortestWindow(m_scene.wholeWindow()));
    const double start = window.start + share * (window.length() - length);
    setWindow({start, start + length});
}

void TimelineChart::pan(double pixels) {
    const double shift = pixels / chartGeometry().width * m_scene.window.length();
    setWindow({m_scene.window.start + shift, m_scene.window.end + shift});
}

void TimelineChart::scrollRows(double rows) {
    const Geometry& g = chartGeometry();
    const double first = std::clamp(g.firstRow + rows, 0.0, g.maxFirstRow());
    edit([&](Scene& scene) { scene.firstRow = first; });
}

void TimelineChart::scaleRows(double factor) {
    const Geometry& g = chartGeometry();
    if (!g.panes.empty()) {
        const double room = g.panes.back().plot.height();
        const double height = std::min(g.rowHeight * factor, room);
        const bool allFit = factor < 1 && height * static_cast<double>(g.panes.back().rows.size()) <= room;
        edit([&](Scene& scene) { scene.rowHeight = allFit ? fitAllRows : height; });
    }
}

void TimelineChart::revealTime(TimeRange time) {
    constexpr double leastPixels = 2 * minBarWidth;
    const TimeWindow window = m_scene.window;
    const auto length = static_cast<double>(std::max<Ticks>(time.length(), 1));
    const bool tooNarrow = length / window.length() * chartGeometry().width < leastPixels;
    const double seen = std::min(window.end, static_cast<double>(time.end)) -
                        std::max(window.start, static_cast<double>(time.start));
    if (tooNarrow || seen < 0.5 * std::min(length, window.length())) {
        const double shown = tooNarrow ? 5 * length : std::max(window.length(), 1.08 * length);
        const double middle = static_cast<double>(time.start) + length / 2;
        setWindow({middle - shown / 2, middle + shown / 2});
    }
}

void TimelineChart::revealRow(size_t row) {
    const Geometry& g = chartGeometry();
    if (g.panes.empty()) {
        return;
    }
    const std::vector<size_t>& rows = g.panes.back().rows;
    const auto position = static_cast<double>(std::ranges::find(rows, row) - rows.begin());
    if (position < g.firstRow || position + 1 > g.firstRow + g.visibleRows + 0.01) {
        scrollRows(position - std::floor(std::max(0.0, g.visibleRows - 1) / 2) - g.firstRow);
    }
}

void TimelineChart::revealSelection() {
    const std::optional<TimeRange> time = m_scene.selectedTime();
    if (!time) {
        return;
    }
    revealTime(*time);
    const Timeline& timeline = *m_scene.timeline;
    if (const auto block = m_scene.selection.block()) {
        revealRow(place_of(timeline, *block).row);
    } else if (const auto launch = m_scene.selection.launch; launch && !chartGeometry().panes.empty()) {
        const int device = timeline.launches()[*launch].device;
        const Pane& pane = chartGeometry().panes.back();
        const auto [first, last] = chartGeometry().rowsInView(pane);
        if (first < last && (timeline.rows()[pane.rows[first]].device > device ||
                             timeline.rows()[pane.rows[last - 1]].device < device)) {
            scrollRows(static_cast<double>(timeline.devices()[device].first_row) - chartGeometry().firstRow);
        }
    }
}

void TimelineChart::fitSelection() {
    setWindow(m_scene.selectedWindow());
    revealSelection();
}

void TimelineChart::step(int direction) {
    const Selection& selection = m_scene.selection;
    const auto block = selection.block() ? next_on_sm(*m_scene.timeline, *selection.block(), direction)
                       : selection.launch && m_scene.timeline->launches().size() > 1
                           ? std::nullopt
                           : firstBlockInView(chartGeometry());
    if (block) {
        select({block->launch, block->position, {}});
        revealSelection();
    } else if (!selection.block()) {
        stepLaunch(direction);
    }
}

void TimelineChart::stepLaunch(int direction) {
    if (!m_scene.timeline) {
        return;
    }
    const std::vector<size_t>& inView = chartGeometry().launchesInView;
    const std::optional<size_t> current = m_scene.selection.launch;
    // Stepping back from the first wraps to a number past the last.
    const size_t next = current          ? *current + static_cast<size_t>(direction)
                        : inView.empty() ? 0
                                         : inView.front();
    if (next < m_scene.timeline->launches().size()) {
        select({next, {}, {}});
        revealSelection();
    }
}

} // namespace smscope
