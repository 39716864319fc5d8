#pragma once

#include "app/paint/geometry.h"

namespace smscope {

// Which parts of a view are drawn as bars, and which as residency.

std::vector<size_t> launchesIn(const Timeline& timeline, TimeWindow window);
/// Whether rows that were tall enough would show any bars.
bool hasWideBlocks(const Timeline& timeline, TimeWindow window, int width);
/// Fills in the pane's open stretches, once the geometry's rows have their height.
void chooseDetail(const Geometry& geometry, Pane& pane, double maxBars);

} // namespace smscope
