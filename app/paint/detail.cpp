#include "app/paint/detail.h"

#include <climits>

namespace smscope {
namespace {

/// Among many launches, one that is a mere sliver stays residency: a patchwork of the two is hard to read.
bool isWideEnough(const LaunchSummary& launch, double ticksPerPixel, size_t launchesInView) {
    constexpr double minLaunchWidth = 40;
    return launch.mean_duration >= minBarWidth * ticksPerPixel &&
           (launchesInView <= few_kernels ||
            static_cast<double>(launch.time.length()) >= minLaunchWidth * ticksPerPixel);
}

} // namespace

std::vector<size_t> launchesIn(const Timeline& timeline, TimeWindow window) {
    std::vector<size_t> found;
    for (size_t i = 0; i < timeline.launches().size(); ++i) {
        const TimeRange time = timeline.launches()[i].time;
        if (static_cast<double>(time.end) >= window.start && static_cast<double>(time.start) < window.end) {
            found.push_back(i);
        }
    }
    return found;
}

bool hasWideBlocks(const Timeline& timeline, TimeWindow window, int width) {
    const std::vector<size_t> launches = launchesIn(timeline, window);
    return std::ranges::any_of(launches, [&](size_t i) {
        return isWideEnough(timeline.launches()[i], window.length() / width, launches.size());
    });
}

void chooseDetail(const Geometry& geometry, Pane& pane, double maxBars) {
    constexpr int idle = -1;
    constexpr int residency = INT_MAX;
    const Geometry& g = geometry;
    const double perPixel = g.window.length() / g.width;
    const double lanesHeight = g.rowHeight - 2 * g.rowPadding - g.bandHeight;
    const double barArea = g.width * g.visibleRows * static_cast<double>(g.panes.size()) / maxBars;
    const std::vector<size_t> ofReference =
        pane.isReference ? launchesIn(*pane.timeline, g.window) : std::vector<size_t>();
    const std::vector<size_t>& inView = pane.isReference ? ofReference : g.launchesInView;

    std::vector<int> columns(g.width, idle); // Or the number of a group of launches.
    const auto mark = [&](TimeRange time, int value) {
        const double from = std::max(0.0, g.xOf(static_cast<double>(time.start)) - g.left);
        const double to = std::min<double>(g.width, g.xOf(static_cast<double>(time.end)) - g.left);
        for (auto x = static_cast<int>(from); x < to; ++x) {
            columns[x] = std::max(columns[x], value);
        }
    };
    std::vector<const LaunchSummary*> open;
    for (const size_t i : inView) {
        const LaunchSummary& launch = pane.timeline->launches()[i];
        if (isWideEnough(launch, perPixel, inView.size()) &&
            launch.mean_duration >= perPixel * barArea * launch.slots && lanesHeight >= 1.5 * launch.slots) {
            open.push_back(&launch);
        } else {
            mark(launch.time, residency);
            pane.hasResidency = true;
        }
    }
    // Launches that overlap share slots, and so the height of a lane. Any other fills the row by itself.
    std::ranges::sort(open, {}, [](const LaunchSummary* launch) { return launch->time.start; });
    std::vector<int> lanes;
    Ticks groupEnd = INT64_MIN;
    for (const LaunchSummary* launch : open) {
        if (launch->time.start >= groupEnd) {
            lanes.push_back(1);
        }
        lanes.back() = std::max(lanes.back(), launch->slots);
        groupEnd = std::max(groupEnd, launch->time.end);
        mark(launch->time, static_cast<int>(lanes.size()) - 1);
    }
    for (int first = 0, last = 0; first < g.width; first = last) {
        while (last < g.width && columns[last] == columns[first]) {
            ++last;
        }
        if (columns[first] != idle && columns[first] != residency) {
            pane.open.push_back({{g.timeAt(g.left + first), g.timeAt(g.left + last)}, lanes[columns[first]]});
        }
    }
}

} // namespace smscope
