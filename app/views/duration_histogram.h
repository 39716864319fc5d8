#pragma once

#include <QWidget>

#include <memory>

namespace smscope {

class TimelineView;

/// The block durations of the selected launch. Clicking a bar selects one of its blocks.
class DurationHistogram : public QWidget {
public:
    /// Follows `view` by itself, and does no work while hidden.
    explicit DurationHistogram(TimelineView* view, QWidget* parent = nullptr);
    ~DurationHistogram() override;

protected:
    bool event(QEvent* event) override;

private:
    struct Parts;
    std::unique_ptr<Parts> m_parts;
};

} // namespace smscope
