#pragma once

#include "app/paint/describe.h"
#include "app/paint/geometry.h"

namespace smscope {

/// What lies under a point.
struct Hit {
    enum class Area { none, strip, axis, streams, rows, occupancy };

    Area area = Area::none;
    const Pane* pane = nullptr;     ///< For strips and rows.
    std::optional<size_t> position; ///< Of the row, in the pane.
    std::optional<BlockRef> block;  ///< Of the pane's timeline.
    std::optional<size_t> launch;
    std::optional<size_t> span;
    TimeWindow time; ///< The pixel's.
    QRectF rect;     ///< Of the bar, to outline.
};

Hit hitTest(const Scene& scene, const Geometry& geometry, QPointF point);
/// For the card that follows the pointer; empty where there is nothing to say.
Description describeHit(const Scene& scene, const Hit& hit);

} // namespace smscope
