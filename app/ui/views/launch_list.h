#pragma once

#include <QWidget>

#include <memory>

namespace smscope {

class TimelineView;

/// Every launch, sortable and searchable. Choosing one selects it in the view, and the reverse.
class LaunchList : public QWidget {
public:
    /// Follows `view` by itself, and does no work while hidden.
    explicit LaunchList(TimelineView* view, QWidget* parent = nullptr);
    ~LaunchList() override;

private:
    struct Parts;
    std::unique_ptr<Parts> m_parts;
};

} // namespace smscope
