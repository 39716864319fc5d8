#pragma once

#include "app/paint/bands/row_layout.h"

namespace smscope {

/// The thin band of residency under each row's bars can be hidden by itself.
inline constexpr const char* rowShadingKey = "shading";

/// A row for each SM: a bar for each block where they are wide enough, and residency elsewhere. A baseline
/// gets a second pane.
class RowsBand final : public Band {
public:
    explicit RowsBand(const Picture& picture);

    [[nodiscard]] Axis axis() const override { return Axis::above; }
    [[nodiscard]] int stretch() const override { return 3; }
    void place(Stack& stack, const Room& room) override;
    void arrange() override;
    [[nodiscard]] std::vector<TimePlot> timePlots() const override;
    void paint(const Painting& painting) const override;
    void shade(const Ink& ink, const Finding& finding, const QColor& color) const override;
    void paintSelection(const Ink& ink) const override;
    [[nodiscard]] std::vector<QRectF> timeCursorMarks(const TimeCursor& cursor) const override;
    [[nodiscard]] std::optional<Hit> hitTest(QPointF point) const override;

    [[nodiscard]] const RowLayout& layout() const { return m_layout; }

private:
    /// Tall enough for a bar's label.
    [[nodiscard]] double laneHeight() const { return 0.92 * m_scene.fontPixels; }
    /// The room that bars leave tells the same.
    [[nodiscard]] bool wantsShading() const {
        return !m_layout.showsRoom && m_scene.options.shows(rowShadingKey);
    }
    [[nodiscard]] double naturalRowHeight() const;
    [[nodiscard]] double chooseRowHeight(double natural) const;
    /// The launch that the rows' height is chosen for, and that a figure scrolls for.
    [[nodiscard]] std::optional<LaunchIndex> mainLaunch(const Pane& pane) const;
    void findInner(const Timeline& timeline, Hit& hit) const;
    void findBlock(const RowPane& pane, size_t position, double y, Hit& hit) const;

    RowLayout m_layout;
};

/// That of the picture's RowsBand; one with no panes if that is hidden.
const RowLayout& rowLayoutOf(const Picture& picture);

} // namespace smscope
