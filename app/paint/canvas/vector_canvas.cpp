// The Canvas of SVG and PDF. Neighbouring columns of one colour become one shape, and all shapes of a colour
// one path. Corners are whole columns and levels under a transform, which keeps their numbers, and the file,
// short.

#include "app/paint/canvas/canvas.h"
#include "app/support/theme/theme.h"

#include <QFontMetricsF>
#include <QPainterPath>

#include <cmath>
#include <map>

namespace smscope {
namespace {

class VectorCanvas final : public Canvas {
public:
    VectorCanvas(QPainter& painter, int width) : m_painter(painter), m_width(width) {}

    [[nodiscard]] int columns(size_t lines) const override {
        constexpr size_t cellsPerPanel = 100'000;
        // Bars get finer edges. Residency does not, since its minimum depends on the width of a column.
        const int most = std::max(16, lines == 0 ? 2 * m_width : m_width);
        return static_cast<int>(std::clamp<size_t>(cellsPerPanel / std::max<size_t>(lines, 1), 16, most));
    }

    [[nodiscard]] std::vector<QRgb> backdrop(int count, QRgb /*background*/, QRgb /*grid*/,
                                             std::span<const double> /*gridXs*/) const override {
        std::vector<QRgb> transparent(count);
        return transparent;
    }

    [[nodiscard]] bool shows(const QRectF& /*rect*/) const override { return true; }

    void line(const QRectF& whole, std::span<const QRgb> colors,
              std::span<const ColumnRange> parts) override {
        const QRectF rect = whole & m_clip;
        if (rect.isEmpty()) {
            return;
        }
        // Viewers leave a pale seam between shapes that only touch, so each reaches under the next one drawn.
        std::map<QRgb, QPainterPath> paths;
        for (const ColumnRange part : parts) {
            for (int from = part.from, to = from; from < part.to; from = to) {
                const QRgb color = colors[from];
                while (to < part.to && colors[to] == color) {
                    ++to;
                }
                if (color != 0) {
                    const int left = from > part.from && colors[from - 1] > color ? from - 1 : from;
                    const int right = to < part.to && colors[to] > color ? to + 1 : to;
                    paths[color].addRect(left, 0, right - left, 1);
                }
            }
        }
        fillPaths(rect, colors.size(), 1, paths);
    }

    void area(const QRectF& whole, std::span<const Sample> samples, int peak, const Coloring& coloring,
              std::span<const QRgb> /*backdrop*/) override {
        const QRectF rect = whole & m_clip;
        if (rect.isEmpty()) {
            return;
        }
        const int levels = levelsIn(rect);
        const int least = std::min(3, levels); // A whole pixel, as on an image.
        const auto level = [&](double amount) {
            const double fraction = amount < 0 ? 1 : amount / peak;
            const double height = fraction * whole.height() - (whole.bottom() - rect.bottom());
            if (fraction <= 0 || height <= 0) {
                return 0;
            }
            return std::clamp(qRound(height / rect.height() * levels), least, levels);
        };
        const auto faintPart = [&](size_t x) {
            const Sample sample = samples[x];
            return Bar{level(sample.mean),
                       sample.mean < 0 ? coloring.unknown() : coloring.faint(sample.owner)};
        };
        const auto solidPart = [&](size_t x) {
            return Bar{level(samples[x].low), coloring.solid(samples[x].owner)};
        };
        const auto claimedPart = [&](size_t x) {
            const Sample sample = samples[x];
            const double claim = std::max(sample.mean, 0.0F) * coloring.claimPerLevel(sample.owner) *
                                 static_cast<double>(peak);
            const bool isHidden = level(claim) <= level(sample.mean);
            return Bar{isHidden ? 0 : level(claim), coloring.claimed(coloring.solid(sample.owner))};
        };
        fillPaths(rect, samples.size(), levels, outlines(samples.size(), claimedPart));
        fillPaths(rect, samples.size(), levels, outlines(samples.size(), faintPart));
        fillPaths(rect, samples.size(), levels, outlines(samples.size(), solidPart));
    }

    void layer(const QRectF& rect, std::span<const float> from, std::span<const float> to,
               QRgb color) override {
        const int levels = levelsIn(rect);
        const auto level = [&](float fraction) {
            return qRound(std::min(fraction, 1.0F) * static_cast<float>(levels));
        };
        std::map<QRgb, QPainterPath> paths;
        for (size_t first = 0, last = 0; first < to.size(); first = last + 1) {
            for (last = first; last < to.size() && level(to[last]) > level(from[last]);) {
                ++last;
            }
            if (last > first) {
                QPolygonF outline = steps(first, last, [&](size_t x) { return level(to[x]); });
                const QPolygonF floor = steps(first, last, [&](size_t x) { return level(from[x]); });
                std::copy(floor.rbegin(), floor.rend(), std::back_inserter(outline));
                paths[color].addPolygon(outline);
            }
        }
        fillPaths(rect, to.size(), levels, paths);
    }

    void curve(const QRectF& rect, std::span<const float> heights, QRgb color, Stroke stroke) override {
        QPainterPath path;
        for (size_t x = 0; x < heights.size(); ++x) {
            const bool continues = x > 0 && heights[x - 1] >= 0;
            const bool flat = continues && x + 1 < heights.size() && heights[x - 1] == heights[x] &&
                              heights[x] == heights[x + 1];
            if (heights[x] < 0 || flat) {
                continue;
            }
            const QPointF point(rect.left() + (static_cast<double>(x) + 0.5) * rect.width() /
                                                  static_cast<double>(heights.size()),
                                rect.bottom() - std::min(heights[x], 1.0F) * rect.height());
            if (continues) {
                path.lineTo(point);
            } else {
                path.moveTo(point);
            }
        }
        QPen pen(QColor(color), curveWidth, Qt::SolidLine, Qt::FlatCap, Qt::RoundJoin);
        if (stroke == Stroke::dashed) {
            pen.setDashPattern({4, 2});
        }
        m_painter.strokePath(path, pen);
    }

    void number(const QRectF& bar, std::uint32_t value, int fontPixels, QRgb color) override {
        const QFont font = uiFont(fontPixels);
        const QString text = QString::number(value);
        if (m_clip.top() <= bar.top() && bar.bottom() <= m_clip.bottom() &&
            QFontMetricsF(font).horizontalAdvance(text) + numberMargin + 1 <= bar.width()) {
            m_painter.setFont(font);
            m_painter.setPen(QColor(color));
            m_painter.drawText(QPointF(bar.left() + numberMargin, bar.center().y() + 0.365 * fontPixels),
                               text);
        }
    }

private:
    struct Bar {
        int level = 0;
        QRgb color = 0;
    };

    /// Heights are whole levels, three to a pixel.
    static int levelsIn(const QRectF& rect) { return std::max(1, qRound(3 * rect.height())); }

    /// The corners of a staircase over columns [first, last).
    template <typename Level>
    static QPolygonF steps(size_t first, size_t last, Level levelAt) {
        QPolygonF corners;
        for (size_t x = first; x < last; ++x) {
            const double level = levelAt(x);
            if (x > first && corners.back().y() == level) {
                corners.back().rx() += 1;
            } else {
                corners << QPointF(static_cast<double>(x), level)
                        << QPointF(static_cast<double>(x + 1), level);
            }
        }
        return corners;
    }

    /// A staircase standing on the floor for each run of one colour. `at` gives a column's Bar.
    template <typename At>
    static std::map<QRgb, QPainterPath> outlines(size_t count, At at) {
        std::map<QRgb, QPainterPath> paths;
        for (size_t first = 0; first < count;) {
            const QRgb color = at(first).color;
            size_t last = first;
            while (last < count && at(last).level > 0 && at(last).color == color) {
                ++last;
            }
            if (last > first) {
                QPolygonF outline = steps(first, last, [&](size_t x) { return at(x).level; });
                outline << QPointF(static_cast<double>(last), 0) << QPointF(static_cast<double>(first), 0);
                paths[color].addPolygon(outline);
            }
            first = std::max(last, first + 1);
        }
        return paths;
    }

    void fillPaths(const QRectF& rect, size_t columns, int levels,
                   const std::map<QRgb, QPainterPath>& paths) {
        if (paths.empty()) {
            return;
        }
        m_painter.save();
        m_painter.translate(rect.bottomLeft());
        m_painter.scale(rect.width() / static_cast<double>(columns), -rect.height() / levels);
        m_painter.setPen(Qt::NoPen);
        for (auto [color, path] : paths) {
            path.setFillRule(Qt::WindingFill);
            m_painter.setBrush(QColor(color));
            m_painter.drawPath(path);
        }
        m_painter.restore();
    }

    QPainter& m_painter;
    int m_width;
};

} // namespace

std::unique_ptr<Canvas> vectorCanvas(QPainter& painter, int width) {
    return std::make_unique<VectorCanvas>(painter, width);
}

} // namespace smscope
