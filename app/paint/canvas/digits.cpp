#include "app/paint/canvas/digits.h"

#include "app/paint/scene/coloring.h"
#include "app/support/theme/theme.h"

#include <QFontMetricsF>
#include <QImage>
#include <QPainter>

#include <charconv>
#include <map>

namespace smscope {

Digits::Digits(int fontPixels) : m_height(qRound(0.73 * fontPixels)) {
    constexpr std::uint32_t faintestSeen = 9;
    const QFont font = uiFont(fontPixels);
    const QFontMetricsF metrics(font);
    for (int digit = 0; digit < 10; ++digit) {
        const QString text = QString::number(digit);
        m_advances[digit] = qRound(metrics.horizontalAdvance(text) + 0.15);
        QImage image(m_advances[digit], m_height + 2, QImage::Format_ARGB32_Premultiplied);
        image.fill(Qt::transparent);
        QPainter painter(&image);
        painter.setFont(font);
        painter.drawText(0, m_height + 1, text);
        painter.end();
        for (int y = 0; y < image.height(); ++y) {
            for (int x = 0; x < image.width(); ++x) {
                const auto alpha = static_cast<std::uint32_t>(qAlpha(image.pixel(x, y)));
                if (alpha >= faintestSeen) {
                    m_dots[digit].push_back(
                        {static_cast<std::int16_t>(x), static_cast<std::int16_t>(y - 1), alpha + 1});
                }
            }
        }
    }
}

const Digits& Digits::ofSize(int fontPixels) {
    thread_local std::map<int, Digits> bySize;
    return bySize.try_emplace(fontPixels, fontPixels).first->second;
}

void Digits::draw(std::uint32_t number, QRgb* topLeft, qsizetype stride, int room, QRgb color) const {
    std::array<char, 10> buffer{};
    const char* end = std::to_chars(buffer.data(), buffer.data() + buffer.size(), number).ptr;
    const std::string_view text(buffer.data(), end);
    int width = 0;
    for (const char digit : text) {
        width += m_advances[digit - '0'];
    }
    if (width > room) {
        return;
    }
    for (const char digit : text) {
        for (const Dot dot : m_dots[digit - '0']) {
            QRgb& pixel = topLeft[dot.y * stride + dot.x];
            pixel = blendPixel(pixel, color, dot.alpha);
        }
        topLeft += m_advances[digit - '0'];
    }
}

} // namespace smscope
