#pragma once

#include <QWidget>

namespace smscope {

/// Widgets side by side. Where the row is too narrow, it hides the dispensable ones, in their order.
class ShrinkingRow : public QWidget {
public:
    ShrinkingRow(const QWidgetList& parts, QWidgetList dispensable);

    [[nodiscard]] QSize sizeHint() const override;
    [[nodiscard]] QSize minimumSizeHint() const override;

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    QWidgetList m_parts;
    QWidgetList m_dispensable;
};

} // namespace smscope
