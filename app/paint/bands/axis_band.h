#pragma once

#include "app/paint/picture/band.h"

namespace smscope {

/// The labels of the time axis. A picture has them above its plots, below, or both.
class AxisBand : public Band {
public:
    using Band::Band;

    void paint(const Painting& painting) const override;
    [[nodiscard]] std::vector<QRectF> timeCursorMarks(const TimeCursor& cursor) const override;
    [[nodiscard]] std::optional<Hit> hitTest(QPointF point) const override;

protected:
    [[nodiscard]] bool someBandWants(Axis side) const;
    /// The selected range's length.
    void paintRange(const Ink& ink) const;

    QRect m_plot; ///< Empty where the other axis is enough.
};

class UpperAxisBand final : public AxisBand {
public:
    using AxisBand::AxisBand;

    void place(Stack& stack, const Room& room) override;
    void paintSelection(const Ink& ink) const override;
};

class LowerAxisBand final : public AxisBand {
public:
    using AxisBand::AxisBand;

    void place(Stack& stack, const Room& room) override;
    void paintSelection(const Ink& ink) const override;
};

} // namespace smscope
