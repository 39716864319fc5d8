#include "app/paint/canvas.h"
#include "app/support/theme/theme.h"

#include <QFontMetricsF>
#include <QImage>

#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <map>

namespace smscope {
namespace {

/// `alpha` runs from 0 to 256.
QRgb blendPixel(QRgb under, QRgb over, std::uint32_t alpha) {
    const std::uint32_t redBlue = (over & 0xff00ffU) * alpha + (under & 0xff00ffU) * (256 - alpha);
    const std::uint32_t green = (over & 0xff00U) * alpha + (under & 0xff00U) * (256 - alpha);
    return 0xff000000U | ((redBlue & 0xff00ff00U) | (green & 0xff0000U)) >> 8;
}

/// The ten digits as lists of inked pixels. Shaping each of thousands of labels would take the whole frame.
struct Digits {
    struct Ink {
        std::int16_t x = 0;
        std::int16_t y = 0;
        std::uint32_t alpha = 0;
    };
    std::array<std::vector<Ink>, 10> inks;
    std::array<int, 10> advances{};
    int height = 0;

    explicit Digits(int pixels) {
        const QFont font = uiFont(pixels);
        const QFontMetricsF metrics(font);
        height = qRound(0.73 * pixels);
        for (int digit = 0; digit < 10; ++digit) {
            const QString text = QString::number(digit);
            advances[digit] = qRound(metrics.horizontalAdvance(text) + 0.15);
            QImage image(advances[digit], height + 2, QImage::Format_ARGB32_Premultiplied);
            image.fill(Qt::transparent);
            QPainter painter(&image);
            painter.setFont(font);
            painter.drawText(0, height + 1, text);
            painter.end();
            for (int y = 0; y < image.height(); ++y) {
                for (int x = 0; x < image.width(); ++x) {
                    if (const auto alpha = static_cast<std::uint32_t>(qAlpha(image.pixel(x, y))); alpha > 8) {
                        inks[digit].push_back(
                            {static_cast<std::int16_t>(x), static_cast<std::int16_t>(y - 1), alpha + 1});
                    }
                }
            }
        }
    }

    static const Digits& ofSize(int pixels) {
        thread_local std::map<int, Digits> bySize;
        return bySize.try_emplace(pixels, pixels).first->second;
    }
};

class RasterCanvas final : public Canvas {
public:
    RasterCanvas(QImage& image, const QTransform& toPixels, int left, int width)
        : m_pixels(reinterpret_cast<QRgb*>(image.bits())), m_stride(image.bytesPerLine() / 4),
          m_height(image.height()), m_scale(toPixels.m11()), m_dx(toPixels.dx()), m_dy(toPixels.dy()),
          m_left(std::clamp(pixelX(left), 0, image.width() - 1)),
          m_width(std::clamp(pixelX(left + width) - m_left, 1, image.width() - m_left)) {}

    [[nodiscard]] int columns(size_t /*lines*/) const override { return m_width; }

    [[nodiscard]] std::vector<QRgb> backdrop(int count, QRgb background, QRgb grid,
                                             std::span<const double> gridXs) const override {
        std::vector<QRgb> colors(count, background);
        for (const double x : gridXs) {
            for (int column = std::max(0, pixelX(x) - m_left);
                 column < std::min(count, pixelX(x + 1) - m_left); ++column) {
                colors[column] = grid;
            }
        }
        return colors;
    }

    void line(const QRectF& rect, std::span<const QRgb> colors, std::span<const ColumnRange> parts) override {
        for (auto [y, end] = clippedLines(rect); y < end; ++y) {
            for (const auto [from, to] : parts) {
                std::copy(colors.begin() + from, colors.begin() + to, scanLine(y) + from);
            }
        }
    }

    void area(const QRectF& rect, std::span<const Sample> samples, int peak, const Coloring& coloring,
              std::span<const QRgb> backdrop) override {
        const int bottom = pixelY(rect.bottom());
        const int height = bottom - pixelY(rect.top());
        const float perLevel = static_cast<float>(height) / static_cast<float>(peak);
        m_groups.resize((samples.size() + groupSize - 1) / groupSize);
        size_t owner = SIZE_MAX;
        std::array<QRgb, groupSize> solid{};
        std::array<QRgb, groupSize> pale{};
        for (size_t i = 0; i < m_groups.size(); ++i) {
            Group& group = m_groups[i];
            std::array<Sample, groupSize> own{};
            if ((i + 1) * groupSize <= samples.size()) [[likely]] {
                std::memcpy(own.data(), &samples[i * groupSize], sizeof own);
                std::memcpy(group.behind.data(), &backdrop[i * groupSize], sizeof group.behind);
            } else {
                std::ranges::copy(samples.subspan(i * groupSize), own.begin());
                std::ranges::copy(backdrop.subspan(i * groupSize), group.behind.begin());
            }
            group.measure(own, perLevel);
            group.solid = solid;
            group.pale = pale;
            if (std::ranges::all_of(
                    own, [&](Sample sample) { return sample.owner == owner && sample.mean >= 0; })) {
                continue;
            }
            for (size_t x = 0; x < groupSize; ++x) {
                group.solid[x] = coloring.solid(own[x].owner);
                group.pale[x] = own[x].mean < 0 ? coloring.unknown() : coloring.faint(own[x].owner);
                group.mean[x] = own[x].mean < 0 ? height : group.mean[x];
            }
            owner = own.back().owner;
            solid.fill(coloring.solid(owner));
            pale.fill(coloring.faint(owner));
        }
        const size_t whole = samples.size() / groupSize;
        const std::vector<char> edges = edgesUpTo(height);
        const auto [top, end] = clippedLines(rect);
        for (int y = top; y < end; ++y) {
            QRgb* pixels = scanLine(y);
            if (y > top && edges[bottom - y] == 0) {
                std::copy_n(scanLine(y - 1), samples.size(), pixels);
                continue;
            }
            for (size_t i = 0; i < whole; ++i) {
                std::memcpy(pixels + i * groupSize, m_groups[i].at(bottom - y).data(),
                            groupSize * sizeof(QRgb));
            }
            if (whole < m_groups.size()) {
                std::copy_n(m_groups[whole].at(bottom - y).begin(), samples.size() % groupSize,
                            pixels + whole * groupSize);
            }
        }
    }

    void band(const QRectF& rect, std::span<const float> from, std::span<const float> to,
              QRgb color) override {
        const Heights heights = heightsIn(rect);
        // Where neighbours share a run of lines it is filled across, since going down a column misses the
        // cache.
        constexpr size_t tile = 16;
        for (size_t first = 0; first < to.size(); first += tile) {
            const size_t count = std::min(tile, to.size() - first);
            const float top =
                std::max(0.0F, std::ceil(heights.y(std::ranges::min(to.subspan(first, count)))));
            const float bottom =
                std::min(static_cast<float>(m_height - 1),
                         std::floor(heights.y(std::ranges::max(from.subspan(first, count)))));
            const bool shared = count == tile && top < bottom;
            for (int y = static_cast<int>(top); shared && y < static_cast<int>(bottom); ++y) {
                std::fill_n(scanLine(y) + first, tile, color);
            }
            for (size_t x = first; x < first + count; ++x) {
                fillColumn(x, heights.y(to[x]), shared ? top : heights.y(from[x]), color);
                if (shared) {
                    fillColumn(x, bottom, heights.y(from[x]), color);
                }
            }
        }
    }

    void curve(const QRectF& rect, std::span<const float> values, QRgb color, bool dashed) override {
        const Heights heights = heightsIn(rect);
        const auto half = static_cast<float>(curveWidth * m_scale / 2);
        const auto dash = static_cast<size_t>(std::max(1, qRound(3 * m_scale)));
        const auto reach = static_cast<size_t>(std::max(1, qRound(m_scale)));
        for (size_t x = 0; x < values.size(); ++x) {
            if (values[x] < 0 || (dashed && x / dash % 3 == 2)) {
                continue;
            }
            // Joined to the columns just before, which gives steep parts their width.
            float least = values[x];
            float most = values[x];
            for (size_t before = x - std::min(x, reach); before < x; ++before) {
                least = values[before] < 0 ? least : std::min(least, values[before]);
                most = std::max(most, values[before]);
            }
            fillColumn(x, heights.y(most) - half, heights.y(least) + half, color);
        }
    }

    void number(const QRectF& bar, std::uint32_t value, int fontPixels, QRgb color) override {
        if (fontPixels != m_digitPixels) {
            m_digits = &Digits::ofSize(qRound(fontPixels * m_scale));
            m_digitPixels = fontPixels;
        }
        std::array<char, 10> text{};
        const std::span digits(text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr);
        int x = pixelX(bar.left() + numberMargin);
        int right = x;
        for (const char digit : digits) {
            right += m_digits->advances[digit - '0'];
        }
        const int y = (pixelY(bar.top()) + pixelY(bar.bottom()) - m_digits->height) / 2;
        const auto [top, bottom] = clippedLines(m_clip);
        if (right > std::min(pixelX(bar.right() - 1), m_left + m_width) || y - 1 < top ||
            y + m_digits->height + 1 > bottom) {
            return;
        }
        for (const char digit : digits) {
            QRgb* origin = scanLine(y) + (x - m_left);
            for (const Digits::Ink ink : m_digits->inks[digit - '0']) {
                QRgb& pixel = origin[ink.y * m_stride + ink.x];
                pixel = blendPixel(pixel, color, ink.alpha);
            }
            x += m_digits->advances[digit - '0'];
        }
    }

private:
    /// Columns go in groups of a fixed size, which compilers turn into vector instructions at -O2.
    static constexpr size_t groupSize = 4;
    struct Group {
        std::array<int, groupSize> low, mean;
        std::array<QRgb, groupSize> solid, pale, behind;

        void measure(const std::array<Sample, groupSize>& samples, float perLevel) {
            std::array<float, groupSize> means{};
            std::array<int, groupSize> lows{};
            for (size_t i = 0; i < groupSize; ++i) {
                means[i] = samples[i].mean;
                lows[i] = samples[i].low;
            }
            for (size_t i = 0; i < groupSize; ++i) {
                const auto rounded = static_cast<int>(means[i] * perLevel + 0.5F);
                // Whatever ran gets a pixel, however brief it was.
                mean[i] = rounded + (static_cast<int>(rounded == 0) & static_cast<int>(means[i] > 0));
                low[i] = static_cast<int>(static_cast<float>(lows[i]) * perLevel + 0.5F);
            }
        }

        [[nodiscard]] std::array<QRgb, groupSize> at(int height) const {
            std::array<QRgb, groupSize> colors{};
            for (size_t i = 0; i < groupSize; ++i) {
                const QRgb aboveLow = height > low[i] ? ~0U : 0U;
                const QRgb aboveMean = height > mean[i] ? ~0U : 0U;
                const QRgb filled = (pale[i] & aboveLow) | (solid[i] & ~aboveLow);
                colors[i] = (behind[i] & aboveMean) | (filled & ~aboveMean);
            }
            return colors;
        }
    };

    struct Heights {
        float bottom = 0;
        float height = 0;

        [[nodiscard]] float y(float fraction) const { return bottom - std::min(fraction, 1.0F) * height; }
    };

    /// Marks each height at which some column changes colour. In a tall row most lines repeat the one above.
    [[nodiscard]] std::vector<char> edgesUpTo(int height) const {
        const bool worthIt = height > 8;
        std::vector<char> edges(static_cast<size_t>(std::max(height, 0)) + 1, worthIt ? 0 : 1);
        for (size_t i = 0; worthIt && i < m_groups.size(); ++i) {
            for (size_t x = 0; x < groupSize; ++x) {
                edges[std::clamp(m_groups[i].low[x], 0, height)] = 1;
                edges[std::clamp(m_groups[i].mean[x], 0, height)] = 1;
            }
        }
        return edges;
    }

    [[nodiscard]] int pixelX(double x) const { return qRound(x * m_scale + m_dx); }
    [[nodiscard]] int pixelY(double y) const { return qRound(y * m_scale + m_dy); }
    [[nodiscard]] QRgb* scanLine(int y) const { return m_pixels + y * m_stride + m_left; }

    [[nodiscard]] std::pair<int, int> clippedLines(const QRectF& rect) const {
        return {std::max(0, pixelY(std::max(rect.top(), m_clip.top()))),
                std::min(m_height, pixelY(std::min(rect.bottom(), m_clip.bottom())))};
    }

    [[nodiscard]] Heights heightsIn(const QRectF& rect) const {
        return {static_cast<float>(pixelY(rect.bottom())),
                static_cast<float>(pixelY(rect.bottom()) - pixelY(rect.top()))};
    }

    /// With smooth ends.
    void fillColumn(size_t x, float top, float bottom, QRgb color) const {
        top = std::max(top, 0.0F);
        bottom = std::min(bottom, static_cast<float>(m_height) - 0.01F);
        if (top >= bottom) {
            return;
        }
        const auto first = static_cast<int>(top);
        const auto last = static_cast<int>(bottom);
        const auto cover = [&](int y, float share) {
            QRgb& pixel = scanLine(y)[x];
            pixel = blendPixel(pixel, color, static_cast<std::uint32_t>(share * 256));
        };
        if (first == last) {
            cover(first, bottom - top);
            return;
        }
        cover(first, static_cast<float>(first + 1) - top);
        const qsizetype stride = m_stride;
        for (QRgb *pixel = scanLine(first + 1) + x, *end = scanLine(last) + x; pixel != end;
             pixel += stride) {
            *pixel = color;
        }
        cover(last, bottom - static_cast<float>(last));
    }

    QRgb* m_pixels;
    qsizetype m_stride;
    int m_height;
    double m_scale;
    double m_dx;
    double m_dy;
    int m_left;
    int m_width;
    std::vector<Group> m_groups;
    const Digits* m_digits = nullptr;
    int m_digitPixels = 0;
};

} // namespace

std::unique_ptr<Canvas> rasterCanvas(QImage& image, const QTransform& toPixels, int left, int width) {
    return std::make_unique<RasterCanvas>(image, toPixels, left, width);
}

QImage* writableImageOf(const QPainter& painter) {
    if (painter.device()->devType() != QInternal::Image ||
        painter.deviceTransform().type() > QTransform::TxScale) {
        return nullptr;
    }
    auto* image = static_cast<QImage*>(painter.device());
    return image->format() == QImage::Format_RGB32 || image->format() == QImage::Format_ARGB32_Premultiplied
               ? image
               : nullptr;
}

std::unique_ptr<Canvas> Canvas::on(QPainter& painter, int left, int width) {
    QImage* image = writableImageOf(painter);
    return image != nullptr ? rasterCanvas(*image, painter.deviceTransform(), left, width)
                            : vectorCanvas(painter, width);
}

} // namespace smscope
