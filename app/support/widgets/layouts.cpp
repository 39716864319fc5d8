#include "app/support/widgets/layouts.h"

#include "app/support/theme/theme.h"

#include <QPainter>
#include <QScreen>

#include <memory>

namespace smscope {

QVBoxLayout* makeColumn(QWidget* owner, int spacing) {
    auto* column = new QVBoxLayout(owner);
    column->setContentsMargins({});
    column->setSpacing(spacing);
    return column;
}

void clearLayout(QLayout* layout) {
    while (const std::unique_ptr<QLayoutItem> item{layout->takeAt(0)}) {
        if (QWidget* widget = item->widget()) {
            widget->setObjectName({});
            widget->hide();
            widget->deleteLater();
        }
    }
}

QSize roomOnScreen(const QWidget& window) {
    // Wayland does not tell how much of the screen its panels and title bars take.
    return window.screen()->availableSize() - QSize(20, 60);
}

QWidget* makeRule() {
    auto* rule = new QWidget;
    rule->setBackgroundRole(QPalette::Mid);
    rule->setAutoFillBackground(true);
    rule->setFixedHeight(1);
    return rule;
}

void Card::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(currentTheme().border);
    painter.setBrush(currentTheme().background);
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
}

QWidget* makeCard() {
    auto* card = new Card;
    makeColumn(card, 4)->setContentsMargins(10, 9, 10, 9);
    return card;
}

} // namespace smscope
