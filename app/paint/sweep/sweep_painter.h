#pragma once

#include "app/support/theme/theme.h"
#include "core/run/sweep/sweep.h"

class QPainter;

namespace smscope {

/// Time beside occupancy, under a title, the source and the verdict. `selected` gets a frame.
void paintSweep(QPainter& painter, const Sweep& sweep, QSizeF size, const Theme& theme,
                std::optional<size_t> selected = {});

/// Fails with a usage error unless the path ends in .csv, .png, .svg or .pdf.
void checkSweepPath(const QString& path);
/// Writes the format that the extension picks, whole or not at all.
void saveSweep(const Sweep& sweep, const QString& path, const Theme& theme);

} // namespace smscope
