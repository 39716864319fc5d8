#pragma once

#include "app/paint/picture/band.h"

#include <QObject>

class QMouseEvent;
class QWheelEvent;

namespace smscope {

class TimelineChart;

/// Turns the pointer, the wheel and pinches over a chart into its movements. Keys are ViewActions'.
class ChartInput : public QObject {
public:
    explicit ChartInput(TimelineChart* chart);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void press(const QMouseEvent& event);
    void move(const QMouseEvent& event);
    void release(const QMouseEvent& event);
    void wheel(const QWheelEvent& event);
    /// Whether it was a pinch.
    bool pinch(QEvent& event);
    void click(QPointF point);
    void measureTo(double x);
    void centreViewOn(QPointF stripPoint);
    void hover(QPointF point);
    [[nodiscard]] double timeInViewAt(double x) const;

    TimelineChart& m_chart;
    std::optional<Hit::Drag> m_drag; ///< While a button is down.
    bool m_moved = false;            ///< Far enough to be a drag and not a click.
    QPointF m_pressed;
    QPointF m_last;
    double m_pressedTime = 0;
    QRect m_strip;  ///< The one being dragged on.
    QPointF m_grip; ///< From the middle of the minimap's frame to where it was taken.
};

} // namespace smscope
