#pragma once

#include "app/paint/geometry.h"
#include "app/paint/ink.h"

#include <QImage>

class QPainter;

namespace smscope {

/// What one frame leaves for the next: the strips' pixels, which stay while the view moves, and labels.
struct PaintCache {
    struct Key {
        TimelinePtr timeline;
        TimelinePtr reference;
        QRect pixels;
        TimeWindow window;
        QRgb background = 0;
        bool byStream = false;
        RowOrder order = RowOrder::sm;

        bool operator==(const Key&) const = default;
    };
    struct Strip {
        Key key;
        QImage pixels;
    };
    std::array<Strip, 2> strips;
    ShapedTexts texts;
};

/// Draws everything but the selection, over the theme's background, which the caller has filled in. Works
/// on any painter and any thread, at a cost that follows pixels. It needs no clipping, which SVG lacks.
void paintScene(QPainter& painter, const Scene& scene, const Geometry& geometry, PaintCache* cache = nullptr);

/// The window's picture: the background and the scene, over all of `picture`.
void paintFrame(QImage& picture, const Scene& scene, const Geometry& geometry, PaintCache& cache);

/// Draws the selected block, launch and range, and the frame of the view on the minimap.
void paintSelection(QPainter& painter, const Scene& scene, const Geometry& geometry);

} // namespace smscope
