#pragma once

#include "app/paint/scene/scene.h"

#include <QRectF>

namespace smscope {

/// Where times lie across the plots.
struct TimeScale {
    TimeWindow window;
    int left = 0;
    int width = 1;

    [[nodiscard]] int right() const { return left + width; }
    [[nodiscard]] double ticksPerPixel() const { return window.length() / width; }
    [[nodiscard]] double xOf(double time) const {
        return left + (time - window.start) / window.length() * width;
    }
    [[nodiscard]] double xOf(Ticks time) const { return xOf(static_cast<double>(time)); }
    [[nodiscard]] double timeAt(double x) const {
        return window.start + (x - left) / width * window.length();
    }
    /// The time that the pixel at `x` covers.
    [[nodiscard]] TimeWindow pixelAt(double x) const { return {timeAt(x), timeAt(x + 1)}; }

    /// An upright line through `plot`; empty when `time` is out of view.
    [[nodiscard]] QRectF lineAt(double time, const QRectF& plot, double thickness = 2) const {
        if (!window.contains(time)) {
            return {};
        }
        return {qRound(xOf(time)) - thickness / 2, plot.top(), thickness, plot.height()};
    }

    /// The part of `plot` that `time` covers: at least a pixel wide, or empty when out of view.
    [[nodiscard]] QRectF stretchOf(TimeRange time, const QRectF& plot) const {
        const double from = std::max<double>(xOf(time.start), left);
        const double to = std::min<double>(xOf(time.end), right());
        return to < from ? QRectF() : QRectF(from, plot.top(), std::max(to - from, 1.0), plot.height());
    }
};

} // namespace smscope
