#pragma once

#include "app/paint/bands/pane.h"

namespace smscope {

/// All SMs at a glance: a line for each, stronger where more is resident. In the window it shows the whole
/// trace, with the view framed on it. A reference gets a second strip.
class StripBand final : public Band {
public:
    explicit StripBand(const Picture& picture);

    [[nodiscard]] int stretch() const override { return 1; }
    void place(Stack& stack, const Room& room) override;
    void paint(const Painting& painting) const override;
    void shade(const Ink& ink, const Finding& finding, const QColor& color) const override;
    void paintSelection(const Ink& ink) const override;
    [[nodiscard]] std::vector<QRectF> timeCursorMarks(const TimeCursor& cursor) const override;
    [[nodiscard]] std::optional<Hit> hitTest(QPointF point) const override;

    /// Its own, which need not be that of the other bands.
    [[nodiscard]] TimeScale scale() const;
    /// That of the scene's timeline.
    [[nodiscard]] const Pane& ownStrip() const;
    /// The part of it that the other bands show.
    [[nodiscard]] QRectF view() const;

private:
    [[nodiscard]] int heightOf(const Pane& strip, const Room& room) const;
    void paintHeading(const Painting& painting, const Pane& strip) const;
    void paintLines(const Painting& painting, const Pane& strip) const;
    void paintLabels(const Ink& ink, const Pane& strip) const;

    std::vector<Pane> m_strips;
};

} // namespace smscope
