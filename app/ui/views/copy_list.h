#pragma once

#include <QWidget>

namespace smscope {

class TimelineView;

/// The copies in the part that is analysed, with their bandwidth and kind of memory, sortable and searchable.
/// Choosing one selects it in the view.
class CopyList : public QWidget {
public:
    /// Follows `view` by itself, and does no work while hidden.
    explicit CopyList(TimelineView* view, QWidget* parent = nullptr);
};

} // namespace smscope
