#pragma once

#include <QWidget>

#include <memory>

namespace smscope {

class TimelineView;

/// The selected launch's grid, coloured by SM, start or duration. Clicking a cell selects its block.
class GridMap : public QWidget {
public:
    /// Follows `view` by itself, and does no work while hidden.
    explicit GridMap(TimelineView* view, QWidget* parent = nullptr);
    ~GridMap() override;

protected:
    bool event(QEvent* event) override;

private:
    struct Parts;
    std::unique_ptr<Parts> m_parts;
};

} // namespace smscope
