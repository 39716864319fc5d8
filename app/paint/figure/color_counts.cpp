#include "app/paint/figure/color_counts.h"

#include <algorithm>
#include <span>

namespace smscope {

void ColorCounts::add(const QImage& image) {
    const auto* pixels = reinterpret_cast<const QRgb*>(image.constBits());
    for (const QRgb pixel : std::span(pixels, static_cast<size_t>(image.sizeInBytes()) / sizeof(QRgb))) {
        ++m_counts[pixel];
    }
}

QList<QRgb> ColorCounts::commonestFirst() const {
    QList<QRgb> colors;
    for (const auto& [color, count] : m_counts) {
        colors << color;
    }
    std::ranges::sort(colors, std::greater(),
                      [&](QRgb color) { return std::pair(m_counts.at(color), color); });
    return colors;
}

} // namespace smscope
