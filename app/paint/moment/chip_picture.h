#pragma once

#include "app/paint/moment/chip_layout.h"
#include "app/paint/moment/sheet.h"

namespace smscope {

/// A GPU at the scene's moment: the queue of waiting blocks, beside a tile for each SM. A tile is the SM's
/// room. A block in it is as tall as its share of that, and solid as far as it holds what the overlay counts.
/// `marksSm` outlines the SM that the scene's cursor is on.
void paintChip(const Sheet& sheet, const QRectF& area, bool marksSm);

/// Where that picture has its tiles.
ChipLayout chipLayoutIn(const Scene& scene, const QRectF& area);

} // namespace smscope
