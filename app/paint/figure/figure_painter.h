#pragma once

#include "app/paint/figure/figure.h"

class QPainter;

namespace smscope {

/// A figure ready to draw, in layout units: as many as make its text about 12 high.
struct FigureLayout {
    Figure figure;
    double scale = 1; ///< PNG pixels per unit.
    QSizeF size;
    QSizeF millimetres;
};

/// Slow when launches must be laid out. Throws Error if the figure cannot be drawn at that size.
FigureLayout layOutFigure(Figure figure, const Progress& progress);
void paintFigure(QPainter& painter, const FigureLayout& layout);

} // namespace smscope
