#pragma once

#include "app/paint/figure/figure_layout.h"

class QPainter;

namespace smscope {

void paintFigure(QPainter& painter, const FigureLayout& layout, const Progress& progress);

} // namespace smscope
