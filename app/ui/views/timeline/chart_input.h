#pragma once

#include "app/paint/hit_test.h"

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
    enum class Drag { none, pan, range, minimap };

    void press(const QMouseEvent& event);
    void move(const QMouseEvent& event);
    void release(const QMouseEvent& event);
    void wheel(const QWheelEvent& event);
    void click(QPointF point);
    void centreViewOn(QPointF stripPoint);
    void hover(QPointF point);

    TimelineChart& m_chart;
    Drag m_drag = Drag::none;
    bool m_moved = false;
    QPointF m_pressed;
    QPointF m_last;
    double m_pressedTime = 0;
    QRect m_strip;  ///< The one being dragged on.
    QPointF m_grip; ///< From the middle of the minimap's frame to where it was taken.
};

} // namespace smscope
