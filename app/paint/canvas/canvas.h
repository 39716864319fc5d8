#pragma once

#include "app/paint/scene/coloring.h"

#include <QPainter>

#include <memory>
#include <span>

namespace smscope {

enum class Stroke { solid, dashed };

struct ColumnRange {
    int from = 0;
    int to = 0;
};

/// The few shapes that there are too many of for QPainter. Each is given as columns, which it spreads over
/// the width of `rect`, which is that of the plots. On an image they are written straight into the pixels,
/// and there must be as many as columns() says; anywhere else they become as few vector shapes as they can.
class Canvas {
public:
    /// For plots from `left` on, in the painter's coordinates.
    static std::unique_ptr<Canvas> on(QPainter& painter, int left, int width);
    virtual ~Canvas() = default;

    /// How many columns to give each of `lines` lines that may change colour in every column; 0 for bars.
    [[nodiscard]] virtual int columns(size_t lines) const = 0;
    /// Columns as cheap as area() and backdrop() can take them: on an image, each is two of `fine`.
    [[nodiscard]] virtual Columns coarsened(const Columns& fine) const { return fine; }
    /// What a line of `count` columns starts as, so that the grid at `gridXs` shows where nothing is drawn.
    [[nodiscard]] virtual std::vector<QRgb> backdrop(int count, QRgb background, QRgb grid,
                                                     std::span<const double> gridXs) const = 0;
    /// False if `rect` is so thin that it would colour nothing.
    [[nodiscard]] virtual bool shows(const QRectF& rect) const = 0;
    /// Nothing is drawn above or below `rect`.
    void setClip(const QRectF& rect) { m_clip = rect; }

    /// Draws only the columns in `parts`.
    virtual void line(const QRectF& rect, std::span<const QRgb> colors,
                      std::span<const ColumnRange> parts) = 0;
    void line(const QRectF& rect, std::span<const QRgb> colors) {
        const ColumnRange all{0, static_cast<int>(colors.size())};
        line(rect, colors, {&all, 1});
    }
    /// Solid up to each sample's low and faint from there to its mean, with `peak` at the top, and paler
    /// still up to what its blocks claim. A negative mean fills the column with the colour of the unknown.
    virtual void area(const QRectF& rect, std::span<const Sample> samples, int peak, const Coloring& coloring,
                      std::span<const QRgb> backdrop) = 0;
    /// Fills between two heights, given as fractions of `rect`.
    virtual void layer(const QRectF& rect, std::span<const float> from, std::span<const float> to,
                       QRgb color) = 0;
    /// A line through the heights, which leaves out the negative ones.
    virtual void curve(const QRectF& rect, std::span<const float> heights, QRgb color, Stroke stroke) = 0;
    /// At the left of `bar`, if it fits.
    virtual void number(const QRectF& bar, std::uint32_t value, int fontPixels, QRgb color) = 0;

protected:
    static constexpr double curveWidth = 1.5;
    static constexpr double numberMargin = 3;

    QRectF m_clip;
};

std::unique_ptr<Canvas> vectorCanvas(QPainter& painter, int width);

/// The image that `painter` draws on, if a Canvas can write its pixels.
QImage* writableImageOf(const QPainter& painter);

} // namespace smscope
