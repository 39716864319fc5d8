#pragma once

#include "app/paint/canvas.h"
#include "app/paint/coloring.h"
#include "app/paint/ink.h"
#include "app/paint/paint.h"

namespace smscope {

/// What the parts of paintScene() share.
struct Painting {
    QPainter& painter;
    const Scene& scene;
    const Geometry& geometry;
    const Theme& theme;
    Canvas& canvas;
    Ink ink;
    std::vector<double> gridXs;

    /// The level that fills a row, the same for the timeline and its reference.
    [[nodiscard]] int peak() const;
    [[nodiscard]] std::vector<QRgb> backdrop(int count) const {
        return canvas.backdrop(count, theme.background.rgb(), theme.grid.rgb(), gridXs);
    }
    /// The space left of the plots, level with `rect`.
    [[nodiscard]] QRectF gutter(const QRectF& rect) const;
    /// "Baseline: name (measured)" and the like; empty when there is no reference.
    [[nodiscard]] QString roleOf(const Pane& pane) const;
    /// Sets `items` against the right of `rect`, dropping from the end what does not fit.
    void legend(QRectF rect, std::vector<LegendItem> items) const;
};

inline Columns columnsOver(TimeWindow window, int count) {
    return {window.start, window.length() / count, count};
}

/// Samples rows, filling in for launches that have no blocks to show.
class RowSampler {
public:
    /// `rows` is how many will be sampled.
    RowSampler(const Timeline& timeline, const Columns& columns, size_t rows);

    /// A negative mean marks a launch of which nothing is known but that it ran.
    std::span<const Sample> sample(size_t index);

private:
    /// The more rows, the thinner each is, and the wider the summaries that may stand in for dense steps.
    static constexpr double rowsPerBlur = 36;

    struct Unplaced {
        int column = 0;
        Sample sample;
        size_t rowsReached = 0;
    };
    void findUnplaced(int device);

    const Timeline& m_timeline;
    Columns m_columns;
    double m_blur;
    std::vector<Sample> m_samples;
    std::vector<Unplaced> m_unplaced;
    int m_device = -1;
};

/// Sets each column that has something resident to a shade of its launch's colour.
void shadeColumns(const Painting& frame, const Coloring& coloring, std::span<const Sample> samples,
                  std::span<QRgb> colors);

/// Names each GPU or group of rows that is tall enough. False, with nothing drawn, if there is only one.
bool paintGroupLabels(const Painting& frame, const Pane& pane, double top, double perRow);
void paintStrip(const Painting& frame, const Pane& strip, PaintCache::Strip* cached);
void paintTracks(const Painting& frame, const Coloring& coloring);
void paintRows(const Painting& frame, const Pane& pane);
void paintOccupancy(const Painting& frame, const Coloring& coloring);
void paintFindings(const Painting& frame);

} // namespace smscope
