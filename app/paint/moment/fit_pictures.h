#pragma once

#include "app/paint/moment/sheet.h"

namespace smscope {

// What the knobs' side of the window shows of a launch, for a figure. The launch is the selected one, or else
// that which the SM view explains at the scene's moment.

/// How many blocks each resource would allow by itself.
void paintLimits(const Sheet& sheet, const QRectF& area);
/// Occupancy against the knob that limits it, with a dot at the launch's value.
void paintOccupancyCurve(const Sheet& sheet, const QRectF& area);

} // namespace smscope
