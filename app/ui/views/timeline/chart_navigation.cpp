// The ways in which a TimelineChart moves.

#include "app/ui/views/timeline/chart.h"
#include "core/timeline/queries.h"

namespace smscope {
namespace {

/// The first block in view that is drawn as a bar.
std::optional<BlockRef> firstBlockInView(const RowLayout& layout) {
    if (layout.panes.empty() || layout.ownPane().barStretches.empty()) {
        return std::nullopt;
    }
    const RowPane& pane = layout.ownPane();
    const TimeWindow stretch = pane.barStretches.front();
    for (auto [position, last] = layout.rowsInView(pane); position < last; ++position) {
        for (const Slot& slot : pane.rowAt(position).slots) {
            if (const auto block = block_near(*pane.timeline, slot, stretch.start, stretch.length())) {
                return block;
            }
        }
    }
    return std::nullopt;
}

bool scrolledAwayFrom(int device, const RowLayout& layout) {
    if (layout.panes.empty()) {
        return false;
    }
    const Pane& pane = layout.ownPane();
    const auto [first, last] = layout.rowsInView(pane);
    return first < last && (pane.rowAt(first).device > device || pane.rowAt(last - 1).device < device);
}

} // namespace

void TimelineChart::setWindow(TimeWindow window) {
    edit([&](Scene& scene) { scene.window = window; });
}

void TimelineChart::zoom(double factor, double x) {
    const TimeScale scale = picture().scale();
    const double share = std::clamp((x - scale.left) / scale.width, 0.0, 1.0);
    const TimeWindow window = m_scene.window;
    const double length = std::max(window.length() / factor, shortestWindow(m_scene.wholeWindow()));
    const double start = window.start + share * (window.length() - length);
    setWindow({start, start + length});
}

void TimelineChart::pan(double pixels) {
    const double shift = pixels / picture().scale().width * m_scene.window.length();
    setWindow({m_scene.window.start + shift, m_scene.window.end + shift});
}

void TimelineChart::scrollRows(double count) {
    const double first = std::clamp(rows().firstRow + count, 0.0, rows().maxFirstRow());
    edit([&](Scene& scene) { scene.firstRow = first; });
}

void TimelineChart::scaleRows(double factor) {
    if (rows().panes.empty()) {
        return;
    }
    const Pane& pane = rows().ownPane();
    const double room = pane.plot.height();
    const double height = std::min(rows().rowHeight * factor, room);
    const bool allFit = factor < 1 && height * static_cast<double>(pane.rows.size()) <= room;
    edit([&](Scene& scene) { scene.rowHeight = allFit ? fitAllRows : height; });
}

void TimelineChart::revealTime(TimeRange time) {
    constexpr double leastPixels = 2 * minBarWidth;
    const TimeWindow window = m_scene.window;
    const auto length = static_cast<double>(std::max<Ticks>(time.length(), 1));
    const bool tooNarrow = length / window.length() * picture().scale().width < leastPixels;
    const double seen = std::min(window.end, static_cast<double>(time.end)) -
                        std::max(window.start, static_cast<double>(time.start));
    if (tooNarrow || seen < 0.5 * std::min(length, window.length())) {
        const double shown = tooNarrow ? 5 * length : std::max(window.length(), 1.08 * length);
        const double middle = static_cast<double>(time.start) + length / 2;
        setWindow({middle - shown / 2, middle + shown / 2});
    }
}

void TimelineChart::revealRow(size_t row) {
    const RowLayout& layout = rows();
    if (layout.panes.empty()) {
        return;
    }
    const std::vector<size_t>& order = layout.ownPane().rows;
    const auto position = static_cast<double>(std::ranges::find(order, row) - order.begin());
    if (position < layout.firstRow || position + 1 > layout.firstRow + layout.visibleRows + 0.01) {
        const double rowsAbove = std::floor(std::max(0.0, layout.visibleRows - 1) / 2);
        scrollRows(position - rowsAbove - layout.firstRow);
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
    } else if (const auto launch = m_scene.selection.launch) {
        const int device = timeline.launches()[*launch].device;
        if (scrolledAwayFrom(device, rows())) {
            scrollRows(static_cast<double>(timeline.devices()[device].first_row) - rows().firstRow);
        }
    }
}

void TimelineChart::fitSelection() {
    setWindow(m_scene.selectedWindow());
    revealSelection();
}

void TimelineChart::step(int direction) {
    const Selection& selection = m_scene.selection;
    std::optional<BlockRef> block;
    if (selection.block()) {
        block = next_on_sm(*m_scene.timeline, *selection.block(), direction);
    } else if (!selection.launch || m_scene.timeline->launches().size() == 1) {
        block = firstBlockInView(rows());
    }
    if (block) {
        select(Selection::of(*block));
        revealSelection();
    } else if (!selection.block()) {
        stepLaunch(direction);
    }
}

void TimelineChart::stepLaunch(int direction) {
    if (!m_scene.timeline) {
        return;
    }
    size_t next = 0;
    if (const std::optional<size_t> current = m_scene.selection.launch) {
        // Stepping back from the first wraps to a number past the last.
        next = *current + static_cast<size_t>(direction);
    } else if (!picture().launchesInView().empty()) {
        next = picture().launchesInView().front();
    }
    if (next < m_scene.timeline->launches().size()) {
        select({.launch = next});
        revealSelection();
    }
}

} // namespace smscope
