#pragma once

#include "app/paint/canvas/ink.h"
#include "core/occupancy/occupancy.h"

namespace smscope {

/// How many blocks one resource would allow by itself.
struct LimitBar {
    Resource resource = Resource::warps;
    QString label;
    int limit = 0;
    bool limiting = false;

    bool operator==(const LimitBar&) const = default;
};

/// Tightest first.
std::vector<LimitBar> limitBarsOf(const Occupancy& occupancy, const Architecture& arch);

/// The bars share the area's height equally.
void paintLimitBars(const Ink& ink, const Theme& theme, const QRectF& area,
                    const std::vector<LimitBar>& bars);

} // namespace smscope
