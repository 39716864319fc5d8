#pragma once

#include "app/paint/canvas/ink.h"

namespace smscope {

struct LegendItem {
    enum class Mark { swatch, line, dashes };

    QString label;
    std::vector<QColor> colors; ///< None for a remark, one for a mark, more for a ramp...
    QString rampEnd;            ///< ...which runs from `label` to this.
    Mark mark = Mark::swatch;
};

/// Sets `items` against the right of `rect`, dropping from the end what does not fit.
void paintLegend(const Ink& ink, const Theme& theme, const QRectF& rect, std::vector<LegendItem> items);

} // namespace smscope
