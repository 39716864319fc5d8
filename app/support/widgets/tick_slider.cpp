#include "app/support/widgets/tick_slider.h"

#include "app/support/theme/theme.h"
#include "app/support/widgets/scrolling.h"

#include <QMouseEvent>
#include <QPainter>
#include <QStyle>

namespace smscope {
namespace {

constexpr int sliderHandleRadius = 7;
constexpr int sliderInset = sliderHandleRadius + 1;

} // namespace

TickSlider::TickSlider() : QSlider(Qt::Horizontal) {
    ignoreWheelUnlessFocused(this);
}

void TickSlider::setMarks(std::vector<int> positions) {
    if (positions != m_marks) {
        m_marks = std::move(positions);
        update();
    }
}

void TickSlider::setUnset(bool unset) {
    if (std::exchange(m_unset, unset) != unset) {
        update();
    }
}

int TickSlider::xOf(int position) const {
    return sliderInset +
           QStyle::sliderPositionFromValue(minimum(), maximum(), position, width() - 2 * sliderInset);
}

QSize TickSlider::sizeHint() const {
    return {80, 2 * sliderInset + 4};
}

void TickSlider::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = currentTheme();
    QPainter painter(this);
    for (const int mark : m_marks) {
        painter.fillRect(xOf(mark), height() - 6, 1, 5, theme.mutedText);
    }
    painter.setRenderHint(QPainter::Antialiasing);
    const QColor color = isEnabled() && !m_unset ? theme.accent : theme.neutral;
    const QPointF handle(xOf(value()) + 0.5, sliderInset);
    painter.setPen(QPen(theme.border, 4, Qt::SolidLine, Qt::RoundCap));
    painter.drawLine(QPointF(2, handle.y()), QPointF(width() - 2, handle.y()));
    painter.setPen(QPen(color, 4, Qt::SolidLine, Qt::RoundCap));
    painter.drawLine(QPointF(2, handle.y()), handle);
    painter.setPen(QPen(color, 1.5));
    painter.setBrush(hasFocus() ? theme.accent : theme.background);
    painter.drawEllipse(handle, sliderHandleRadius - 0.5, sliderHandleRadius - 0.5);
}

void TickSlider::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton) {
        return;
    }
    const int x = event->position().toPoint().x();
    const int offset = x - xOf(value());
    const bool onHandle = std::abs(offset) <= sliderHandleRadius;
    m_grip = onHandle ? offset : 0;
    setSliderDown(true);
    if (!onHandle) {
        moveTo(x);
    }
}

void TickSlider::mouseMoveEvent(QMouseEvent* event) {
    if (isSliderDown()) {
        moveTo(event->position().toPoint().x() - m_grip);
    }
}

void TickSlider::mouseReleaseEvent(QMouseEvent* /*event*/) {
    setSliderDown(false);
}

void TickSlider::moveTo(int x) {
    // A mark wins its own pixel and the next, so that the exact value can be hit.
    for (const int mark : m_marks) {
        if (std::abs(xOf(mark) - x) <= 1) {
            setValue(mark);
            return;
        }
    }
    setValue(
        QStyle::sliderValueFromPosition(minimum(), maximum(), x - sliderInset, width() - 2 * sliderInset));
}

} // namespace smscope
