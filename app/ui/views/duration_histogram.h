#pragma once

#include <QWidget>

namespace smscope {

class TimelineView;

/// The block durations of the selected launch or range. Clicking a bar selects its longest block.
class DurationHistogram : public QWidget {
public:
    /// Follows `view` by itself, and does no work while hidden.
    explicit DurationHistogram(TimelineView* view, QWidget* parent = nullptr);
};

} // namespace smscope
