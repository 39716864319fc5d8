#pragma once

#include "app/support/theme/theme.h"
#include "core/run/sweep/sweep.h"

class QPainter;

namespace smscope {

/// Time beside occupancy, under a title, the source and the verdict. `selected` gets a frame.
void paintSweep(QPainter& painter, const Sweep& sweep, QSizeF size, const Theme& theme,
                std::optional<size_t> selected = {});

/// Writes the PNG, SVG or PDF that the extension picks, whole or not at all.
void saveSweepFigure(const Sweep& sweep, const QString& path, const Theme& theme);

} // namespace smscope
