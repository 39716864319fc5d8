#pragma once

#include "core/base/progress.h"

#include <QImage>

#include <functional>

namespace smscope {

/// Pictures of one size, to be shown in turn.
struct Film {
    int frameCount = 0;
    double seconds = 0; ///< Of all frames. The last then stays for a moment, before the film starts again.
    std::function<QImage(int)> frame;
};

/// Throws Error.
QByteArray encodeGif(const Film& film, const Progress& progress);

} // namespace smscope
