#pragma once

#include "app/paint/bands/band_list.h"
#include "app/paint/picture/painting.h"
#include "tests/bench/measure.h"

#include <QPainter>

#include <chrono>

namespace smscope::bench {

/// By the clock on the wall, and summed over threads.
struct Cost {
    double wall_ms = 0;
    double cpu_ms = 0;
};

template <typename Work>
Cost cost_of(Work work) {
    const auto start = std::chrono::steady_clock::now();
    const double cpu_ms = milliseconds_for(work);
    return {std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count(),
            cpu_ms};
}

/// Does what the window does for a frame: lays it out, paints it, and blits it to the screen.
class Screen {
public:
    Cost plain() {
        return cost_of([&] {
            image_.fill(Qt::white);
            QPainter(&screen_).drawImage(0, 0, image_);
        });
    }

    double frame_ms(const Scene& scene) { return frame(scene).cpu_ms; }

    Cost frame(const Scene& scene) {
        return cost_of([&] {
            const Picture picture(scene, image_.rect().adjusted(10, 2, -18, -8), bandKinds());
            paintFrame(image_, picture, cache_);
            QPainter painter(&screen_);
            painter.drawImage(0, 0, image_);
            picture.paintSelection(painter);
        });
    }

    void forget() { cache_ = {}; }

private:
    // Half a page apart: at the same place in their pages, some processors copy several times slower,
    // which would flatter the ratio to a plain image.
    static constexpr size_t stride = 1920 * 1080 + 512;
    std::vector<QRgb> pixels_ = std::vector<QRgb>(2 * stride);
    QImage image_{reinterpret_cast<uchar*>(pixels_.data()), 1920, 1080, QImage::Format_RGB32};
    QImage screen_{reinterpret_cast<uchar*>(pixels_.data() + stride), 1920, 1080, QImage::Format_RGB32};
    PaintCache cache_;
};

} // namespace smscope::bench
