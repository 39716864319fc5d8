#include "app/ui/views/timeline/chart_input.h"

#include "app/ui/views/timeline/chart.h"

#include <QGestureEvent>
#include <QMouseEvent>
#include <QNativeGestureEvent>

namespace smscope {

ChartInput::ChartInput(TimelineChart* chart) : QObject(chart), m_chart(*chart) {
#ifndef Q_OS_MACOS // There a pinch would come twice, since trackpads also send it as a native gesture.
    chart->grabGesture(Qt::PinchGesture);
#endif
    chart->installEventFilter(this);
}

bool ChartInput::eventFilter(QObject* /*watched*/, QEvent* event) {
    const auto ready = [this] { return m_chart.scene().timeline != nullptr; };
    switch (event->type()) {
    case QEvent::MouseButtonPress:
        if (ready()) {
            press(static_cast<QMouseEvent&>(*event));
        }
        return true;
    case QEvent::MouseMove:
        if (ready()) {
            move(static_cast<QMouseEvent&>(*event));
        }
        return true;
    case QEvent::MouseButtonRelease:
        if (ready()) {
            release(static_cast<QMouseEvent&>(*event));
        }
        return true;
    case QEvent::MouseButtonDblClick:
        if (const auto& mouse = static_cast<QMouseEvent&>(*event);
            ready() && mouse.button() == Qt::LeftButton) {
            click(mouse.position());
            m_chart.fitSelection();
        }
        return true;
    case QEvent::Wheel:
        wheel(static_cast<QWheelEvent&>(*event));
        return true;
    case QEvent::Leave:
        m_chart.setHover(std::nullopt);
        return false;
    case QEvent::NativeGesture:
        if (const auto& gesture = static_cast<QNativeGestureEvent&>(*event);
            gesture.gestureType() == Qt::ZoomNativeGesture) {
            m_chart.zoom(std::max(0.1, 1 + gesture.value()), gesture.position().x());
            return true;
        }
        return false;
    case QEvent::Gesture:
        if (const auto* pinch =
                static_cast<QPinchGesture*>(static_cast<QGestureEvent&>(*event).gesture(Qt::PinchGesture))) {
            m_chart.zoom(std::max(0.1, pinch->scaleFactor()),
                         m_chart.mapFromGlobal(pinch->centerPoint()).x());
            return true;
        }
        return false;
    default:
        return false;
    }
}

void ChartInput::press(const QMouseEvent& event) {
    if (event.button() == Qt::RightButton) {
        return;
    }
    const Geometry& g = m_chart.chartGeometry();
    m_pressed = m_last = event.position();
    m_pressedTime = g.timeAt(std::clamp<double>(m_pressed.x(), g.left, g.left + g.width));
    m_moved = false;
    const Hit hit = hitTest(m_chart.scene(), g, m_pressed);
    if (hit.area == Hit::Area::strip) {
        m_drag = Drag::minimap;
        m_strip = hit.pane->plot;
        const QRectF view = g.viewOnStrip();
        m_grip = view.contains(m_pressed) ? m_pressed - view.center() : QPointF();
        centreViewOn(m_pressed - m_grip);
        return;
    }
    const bool marks = event.modifiers().testFlag(Qt::ShiftModifier) || hit.area == Hit::Area::axis ||
                       hit.area == Hit::Area::occupancy;
    m_drag = marks && event.button() == Qt::LeftButton ? Drag::range : Drag::pan;
}

void ChartInput::move(const QMouseEvent& event) {
    constexpr double dragThreshold = 4;
    const QPointF point = event.position();
    if (m_drag == Drag::none || event.buttons() == Qt::NoButton) {
        m_drag = Drag::none;
        hover(point);
        return;
    }
    m_moved = m_moved || (point - m_pressed).manhattanLength() >= dragThreshold;
    if (!m_moved) {
        return;
    }
    m_chart.setHover(std::nullopt);
    if (m_drag == Drag::minimap) {
        centreViewOn(point - m_grip);
    } else if (m_drag == Drag::pan) {
        m_chart.setCursor(Qt::ClosedHandCursor);
        m_chart.scrollRows((m_last.y() - point.y()) / m_chart.chartGeometry().rowHeight);
        m_chart.pan(m_last.x() - point.x());
    } else {
        const Geometry& g = m_chart.chartGeometry();
        const double time = g.timeAt(std::clamp<double>(point.x(), g.left, g.left + g.width));
        const Ticks start = std::llround(std::min(time, m_pressedTime));
        m_chart.select(
            {{},
             {},
             TimeRange{start, std::max<Ticks>(start + 1, std::llround(std::max(time, m_pressedTime)))}});
    }
    m_last = point;
}

void ChartInput::release(const QMouseEvent& event) {
    const Drag drag = std::exchange(m_drag, Drag::none);
    if (drag != Drag::none && drag != Drag::minimap && !m_moved && event.button() == Qt::LeftButton) {
        click(event.position());
    }
    hover(event.position());
}

void ChartInput::click(QPointF point) {
    const Hit hit = hitTest(m_chart.scene(), m_chart.chartGeometry(), point);
    if (hit.span) {
        m_chart.select({{}, {}, m_chart.scene().timeline->trace().spans[*hit.span].time});
    } else if (hit.pane != nullptr && hit.pane->isReference) {
        m_chart.select({});
    } else {
        m_chart.select({hit.launch, hit.block ? std::optional(hit.block->position) : std::nullopt, {}});
    }
}

void ChartInput::wheel(const QWheelEvent& event) {
    constexpr double pixelsPerDegreeEighth = 0.75;
    const bool sideways = event.modifiers().testFlag(Qt::ShiftModifier);
    if (event.modifiers().testFlag(Qt::ControlModifier)) {
        const double factor = std::pow(1.3, (event.angleDelta().y() + event.angleDelta().x()) / 120.0);
        sideways ? m_chart.scaleRows(factor) : m_chart.zoom(factor, event.position().x());
        return;
    }
    const QPointF delta = event.pixelDelta().isNull() ? QPointF(event.angleDelta()) * pixelsPerDegreeEighth
                                                      : QPointF(event.pixelDelta());
    if (sideways || std::abs(delta.x()) > std::abs(delta.y())) {
        m_chart.pan(-delta.x() - (sideways ? delta.y() : 0));
    } else {
        m_chart.scrollRows(-delta.y() / m_chart.chartGeometry().rowHeight);
    }
}

void ChartInput::centreViewOn(QPointF stripPoint) {
    const Geometry& g = m_chart.chartGeometry();
    const double half = g.window.length() / 2;
    const double time = g.stripTimeAt(stripPoint.x());
    const double row =
        (stripPoint.y() - m_strip.top()) / m_strip.height() * (g.maxFirstRow() + g.visibleRows) -
        g.visibleRows / 2;
    m_chart.edit([&](Scene& scene) {
        scene.window = {time - half, time + half};
        scene.firstRow = row;
    });
}

void ChartInput::hover(QPointF point) {
    const Hit::Area area = hitTest(m_chart.scene(), m_chart.chartGeometry(), point).area;
    m_chart.setCursor(area == Hit::Area::strip                                  ? Qt::OpenHandCursor
                      : area == Hit::Area::axis || area == Hit::Area::occupancy ? Qt::IBeamCursor
                                                                                : Qt::ArrowCursor);
    m_chart.setHover(point);
}

} // namespace smscope
