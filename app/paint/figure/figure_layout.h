#pragma once

#include "app/paint/figure/figure.h"

namespace smscope {

/// A figure ready to draw.
struct FigureLayout {
    Figure figure;
    QSizeF size; ///< In layout units: as many as make its text about 12 high.
    QSizeF millimetres;
};

/// Slow when launches must be laid out. Throws Error if the figure cannot be drawn at that size.
FigureLayout layOutFigure(Figure figure, const Progress& progress);

} // namespace smscope
