#pragma once

#include "core/base/progress.h"

#include <QImage>

namespace smscope {

/// Anything that paints itself, ready to be written as PNG, SVG or PDF.
struct Drawing {
    QString title;
    QSizeF size;  ///< In the units that `paint` uses.
    QSize pixels; ///< Of a PNG.
    QSizeF millimetres;
    std::function<void(QPainter&)> paint;
};

/// At `reduction` times its pixels.
QImage drawingImage(const Drawing& drawing, double reduction = 1);
QByteArray drawingSvg(const Drawing& drawing);
QByteArray drawingPdf(const Drawing& drawing);

/// Whether the path ends in .png, .svg or .pdf.
bool isFigurePath(const QString& path);
/// Writes the format that the extension picks, whole or not at all. Throws Error.
void saveDrawing(const Drawing& drawing, const QString& path, const Progress& progress = {});

} // namespace smscope
