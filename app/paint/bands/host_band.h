#pragma once

#include "app/paint/picture/band.h"

namespace smscope {

/// What the host's threads were in: their operators, outermost on top, over their calls to the GPU's runtime.
/// An arrow leads from a call to the launch or copy that it made, in the streams below.
class HostBand final : public Band {
public:
    explicit HostBand(const Picture& picture);

    [[nodiscard]] bool isEmpty() const override { return m_room == 0; }
    [[nodiscard]] double labelWidth(const QFontMetricsF& font) const override;
    [[nodiscard]] Axis axis() const override { return Axis::above; }
    void place(Stack& stack, const Room& room) override;
    [[nodiscard]] std::vector<TimePlot> timePlots() const override { return {{m_plot}}; }
    void paint(const Painting& painting) const override;
    /// A tint would make the names hard to read, just where they are wanted.
    void shade(const Ink& /*ink*/, const Finding& /*finding*/, const QColor& /*color*/) const override {}
    void paintSelection(const Ink& ink) const override;
    [[nodiscard]] std::optional<Hit> hitTest(QPointF point) const override;
    [[nodiscard]] Description describe(const Hit& hit) const override;

    /// From each call to what it issued: that of the selection or the highlighted finding, or else all in
    /// view if they are few.
    [[nodiscard]] std::vector<QLineF> arrows() const;

private:
    /// One lane of one thread. Its `position` is unused.
    using Line = HostRef;

    [[nodiscard]] const HostLane& laneOf(Line line) const;
    [[nodiscard]] std::vector<Line> linesIn(TimeWindow window) const;
    [[nodiscard]] QString labelOf(Line line) const;
    [[nodiscard]] double lineHeight() const { return std::round(1.3 * m_scene.fontPixels); }
    [[nodiscard]] QRectF lineRect(size_t position) const;
    /// Of the whole line that the event is on; empty if that is not shown.
    [[nodiscard]] QRectF lineRectOf(HostRef event) const;
    [[nodiscard]] std::optional<QLineF> arrowTo(const TrackItem& item) const;

    std::vector<Line> m_lines; ///< From the top.
    size_t m_room = 0;         ///< In lines, which those in view need not fill.
    QRect m_plot;
};

} // namespace smscope
