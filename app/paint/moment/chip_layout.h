#pragma once

#include "app/paint/scene/scene.h"

#include <QRectF>

namespace smscope {

/// Where one GPU's SMs go, as tiles that are as large as the room allows.
struct ChipLayout {
    struct Tile {
        size_t row = 0; ///< Into Timeline::rows().
        QRectF rect;
    };
    /// A GPC, a shader engine or a cluster group.
    struct Group {
        int number = 0;
        QRectF heading;
        QRectF rect;
    };

    RowOrder grouping = RowOrder::sm; ///< That is, none, where the trace does not know the GPU's topology.
    std::vector<Group> groups;
    std::vector<Tile> tiles;
};

ChipLayout layOutChip(const Scene& scene, size_t device, const QRectF& area);

} // namespace smscope
