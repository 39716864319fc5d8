#pragma once

#include "app/paint/bands/band_list.h"
#include "app/paint/picture/painting.h"
#include "tests/bench/measure.h"

#include <QPainter>

namespace smscope::bench {

/// Does what the window does for a frame: lays it out, paints it, and blits it to the screen.
class Screen {
public:
    double plain_ms() {
        return milliseconds_for([&] {
            image_.fill(Qt::white);
            QPainter(&screen_).drawImage(0, 0, image_);
        });
    }

    double frame_ms(const Scene& scene) {
        return milliseconds_for([&] {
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
