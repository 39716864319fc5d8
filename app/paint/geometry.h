#pragma once

#include "app/paint/time_axis.h"

#include <QRect>

namespace smscope {

/// A stretch of the view in which blocks are wide enough for bars.
struct OpenStretch : TimeWindow {
    int lanes = 1; ///< Slots that each row makes room for.
};

/// One timeline's rows, as a strip or as bars.
struct Pane {
    TimelinePtr timeline;
    bool isReference = false;
    QRect heading; ///< Empty for none.
    QRect plot;
    std::vector<size_t> rows; ///< Into Timeline::rows(), from the top.

    // For bars only.
    std::vector<OpenStretch> open;
    bool hasResidency = false; ///< Some launch in view lies outside them.

    /// The lanes at `time`; 0 where rows show residency.
    [[nodiscard]] int lanesAt(double time) const;
};

struct OccupancyPanel {
    QRect plot;
    size_t firstDevice = 0;
    size_t deviceCount = 1;
};

/// Where everything of a scene goes. It draws nothing, so painting and input share it.
struct Geometry {
    Geometry() = default;
    /// `maxBars` bounds what a picture may hold, by leaving more of it as residency.
    Geometry(const Scene& scene, QRect area, double maxBars = 1e9);

    QRect bounds;
    int line = 0; ///< The height of a line of text.
    int left = 0; ///< Of every plot; labels go before it.
    int width = 1;
    TimeWindow window;
    TimeWindow stripWindow;
    std::vector<Tick> ticks;
    std::vector<size_t> launchesInView;

    std::vector<Pane> strips;
    QRect legend;
    std::vector<QRect> axes;
    QRect streams;
    std::vector<size_t> tracks; ///< Into Timeline::tracks(), from the top.
    size_t hiddenTracks = 0;
    std::vector<Pane> panes; ///< The baseline's, if any, then the timeline's own.
    double rowHeight = 1;
    double firstRow = 0;
    double visibleRows = 0;
    QRect occupancyHeading;
    std::vector<OccupancyPanel> occupancy;

    [[nodiscard]] double xOf(double time) const {
        return left + (time - window.start) / window.length() * width;
    }
    [[nodiscard]] double timeAt(double x) const {
        return window.start + (x - left) / width * window.length();
    }
    [[nodiscard]] double stripXOf(double time) const {
        return left + (time - stripWindow.start) / stripWindow.length() * width;
    }
    [[nodiscard]] double stripTimeAt(double x) const {
        return stripWindow.start + (x - left) / width * stripWindow.length();
    }
    /// The part of `plot` that `time` covers: at least a pixel wide, or empty when out of view.
    [[nodiscard]] QRectF stretchOf(TimeRange time, const QRectF& plot) const;

    [[nodiscard]] double maxFirstRow() const;
    /// Positions in Pane::rows, from the first that can be seen to one past the last.
    [[nodiscard]] std::pair<size_t, size_t> rowsInView(const Pane& pane) const;
    [[nodiscard]] QRectF rowRect(const Pane& pane, size_t position) const;
    [[nodiscard]] QRectF laneRect(const Pane& pane, size_t position, size_t slot, int lanes) const;
    /// The band of residency under a row's bars; empty when there is none.
    [[nodiscard]] QRectF bandRect(const Pane& pane, size_t position) const;
    [[nodiscard]] QRectF trackRect(size_t position) const;
    /// The block's bar, or its stretch of the row where that shows residency; empty when out of view.
    [[nodiscard]] QRectF blockRect(BlockRef ref) const;
    /// The view, on the timeline's own strip.
    [[nodiscard]] QRectF viewOnStrip() const;
    /// Every plot that follows `window`.
    [[nodiscard]] std::vector<QRect> timePlots() const;

    double rowPadding = 0;
    double bandHeight = 0;
};

/// Blocks narrower than this, on average over their launch, are drawn as residency.
inline constexpr double minBarWidth = 5;
/// The GPC or cluster group that rows are ordered by; negative for none.
int groupOf(const Row& row, RowOrder order);
QString trackLabel(const Trace& trace, const Track& track);

} // namespace smscope
