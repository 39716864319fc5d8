#pragma once

#include "app/paint/bands/band_list.h"
#include "app/paint/bands/rows_band.h"

namespace smscope::test {

/// The whole of a trace, as the window shows it.
inline Scene wholeSceneOf(Trace trace) {
    Scene scene{.timeline = make_timeline(std::move(trace)), .minimap = true};
    scene.window = scene.wholeWindow();
    return scene;
}

/// A scene's layout and pixels. The scene must outlive it.
struct Painted {
    explicit Painted(const Scene& scene, QSize size = {900, 600})
        : picture(scene, QRect(QPoint(), size), bandKinds()), image(size, QImage::Format_RGB32) {
        image.fill(Qt::magenta); // Shows whatever a frame leaves unpainted.
        PaintCache cache;
        paintFrame(image, picture, cache);
    }

    [[nodiscard]] QRgb pixel(double x, double y) const {
        return image.pixel(static_cast<int>(x), static_cast<int>(y));
    }

    /// Whether the pixel is of the first launch's blue, pale or full.
    [[nodiscard]] bool isBlue(double x, double y) const {
        return qBlue(pixel(x, y)) - qRed(pixel(x, y)) > 30;
    }

    Picture picture;
    const RowLayout& rows = rowLayoutOf(picture);
    QImage image;
};

} // namespace smscope::test
