#pragma once

#include "app/paint/picture/time_scale.h"

#include <QRect>

namespace smscope {

/// Hands a picture's height out from the top down. Each call takes the next piece.
class Stack {
public:
    Stack(const QRect& bounds, const TimeScale& scale, int lineHeight)
        : m_bounds(bounds), m_scale(scale), m_lineHeight(lineHeight), m_y(bounds.top()) {}

    /// Right of the labels, and at least a pixel tall.
    QRect plot(int height) {
        const QRect plot(m_scale.left, m_y, m_scale.width, std::max(height, 1));
        m_y += plot.height();
        m_asked += height;
        return plot;
    }

    /// A line of text across the whole picture.
    QRect heading() {
        QRect heading = plot(m_lineHeight + 2);
        heading.setLeft(m_bounds.left());
        return heading;
    }

    void skip(int pixels) {
        m_y += pixels;
        m_asked += pixels;
    }

    /// The usual space between two pieces.
    void gap() { skip(m_lineHeight / 3); }

    /// All that was asked for so far.
    [[nodiscard]] int height() const { return m_asked; }

private:
    QRect m_bounds;
    TimeScale m_scale;
    int m_lineHeight;
    int m_y;
    int m_asked = 0;
};

} // namespace smscope
