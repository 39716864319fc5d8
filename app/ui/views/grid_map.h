#pragma once

#include <QWidget>

namespace smscope {

class TimelineView;

/// The selected launch's grid, coloured by SM, start or duration. Clicking a cell selects its block.
class GridMap : public QWidget {
public:
    /// Follows `view` by itself, and does no work while hidden.
    explicit GridMap(TimelineView* view, QWidget* parent = nullptr);
};

} // namespace smscope
