#include "app/paint/figure/gif.h"

#include "app/paint/figure/color_counts.h"
#include "core/base/error.h"

#include <cgif.h>

#include <memory>
#include <vector>

namespace smscope {
namespace {

/// The commonest colours of a few frames. A chart has few but for the edges of its letters, so all that
/// carry meaning come out exact.
QList<QRgb> paletteOfFilm(const Film& film) {
    // The encoder needs one entry for pixels that have not changed.
    constexpr qsizetype mostColors = 255;
    constexpr int samples = 5;
    ColorCounts counts;
    for (int sample = 0; sample < samples; ++sample) {
        counts.add(film.frame(film.frameCount * (2 * sample + 1) / (2 * samples)));
    }
    return counts.commonestFirst().mid(0, mostColors);
}

/// An index into the palette for each pixel, with no padding between lines.
std::vector<std::uint8_t> indexedPixels(const QImage& frame, const QList<QRgb>& palette) {
    const QImage indexed = frame.convertToFormat(QImage::Format_Indexed8, palette);
    std::vector<std::uint8_t> pixels;
    for (int y = 0; y < indexed.height(); ++y) {
        pixels.insert(pixels.end(), indexed.constScanLine(y), indexed.constScanLine(y) + indexed.width());
    }
    return pixels;
}

int appendGifBytes(void* buffer, const std::uint8_t* bytes, size_t count) {
    static_cast<QByteArray*>(buffer)->append(reinterpret_cast<const char*>(bytes),
                                             static_cast<qsizetype>(count));
    return 0;
}

} // namespace

QByteArray encodeGif(const Film& film, const Progress& progress) {
    const QList<QRgb> palette = paletteOfFilm(film);
    std::vector<std::uint8_t> channels;
    for (const QRgb color : palette) {
        for (const int channel : {qRed(color), qGreen(color), qBlue(color)}) {
            channels.push_back(static_cast<std::uint8_t>(channel));
        }
    }
    QByteArray bytes;
    const QSize size = film.frame(0).size();
    CGIF_Config config{.pGlobalPalette = channels.data(),
                       .attrFlags = CGIF_ATTR_IS_ANIMATED,
                       .width = static_cast<std::uint16_t>(size.width()),
                       .height = static_cast<std::uint16_t>(size.height()),
                       .numGlobalPaletteEntries = static_cast<std::uint16_t>(palette.size()),
                       .pWriteFn = appendGifBytes,
                       .pContext = &bytes};
    std::unique_ptr<CGIF, int (*)(CGIF*)> gif(cgif_newgif(&config), cgif_close);
    bool isSound = gif != nullptr;
    for (int i = 0; i < film.frameCount && isSound; ++i) {
        progress.step(static_cast<double>(i) / film.frameCount, "Drawing the frames");
        std::vector<std::uint8_t> pixels = indexedPixels(film.frame(i), palette);
        const double seconds = i + 1 < film.frameCount ? film.seconds / film.frameCount : 1;
        CGIF_FrameConfig frame{.pImageData = pixels.data(),
                               .genFlags = CGIF_FRAME_GEN_USE_TRANSPARENCY | CGIF_FRAME_GEN_USE_DIFF_WINDOW,
                               .delay = static_cast<std::uint16_t>(qRound(100 * seconds))};
        isSound = cgif_addframe(gif.get(), &frame) == CGIF_OK;
    }
    if (!isSound || cgif_close(gif.release()) != CGIF_OK) {
        fail(ErrorKind::io, "Cannot encode an animation of {}x{} as GIF.", size.width(), size.height());
    }
    return bytes;
}

} // namespace smscope
