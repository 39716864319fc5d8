#include "app/support/widgets/shrinking_row.h"

#include <QHBoxLayout>

namespace smscope {
namespace {

constexpr int shrinkingRowSpacing = 6;

/// Each with its spacing.
int widthInRow(const QWidgetList& parts) {
    int width = 0;
    for (const QWidget* part : parts) {
        width += part->sizeHint().width() + shrinkingRowSpacing;
    }
    return width;
}

} // namespace

ShrinkingRow::ShrinkingRow(const QWidgetList& parts, QWidgetList dispensable)
    : m_parts(parts), m_dispensable(std::move(dispensable)) {
    auto* line = new QHBoxLayout(this);
    line->setContentsMargins({});
    line->setSpacing(shrinkingRowSpacing);
    for (QWidget* part : parts) {
        line->addWidget(part);
    }
    line->addStretch();
}

QSize ShrinkingRow::sizeHint() const {
    return {widthInRow(m_parts), QWidget::sizeHint().height()};
}

QSize ShrinkingRow::minimumSizeHint() const {
    return sizeHint() - QSize(widthInRow(m_dispensable), 0);
}

void ShrinkingRow::resizeEvent(QResizeEvent* /*event*/) {
    int excess = sizeHint().width() - width();
    for (QWidget* part : std::as_const(m_dispensable)) {
        part->setVisible(excess <= 0);
        excess -= widthInRow({part});
    }
}

} // namespace smscope
