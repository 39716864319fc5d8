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
    [[nodiscard]] std::optional<Hit> hitTest(QPointF point) const override;

    [[nodiscard]] const RowLayout& layout() const { return m_layout; }

private:
    /// Tall enough for a bar's label.
    [[nodiscard]] double laneHeight() const { return 0.92 * m_scene.fontPixels; }
    [[nodiscard]] double naturalRowHeight() const;
    [[nodiscard]] double chooseRowHeight(double natural) const;
    [[nodiscard]] double firstRowToShowTail() const;
    void findBlock(const RowPane& pane, size_t position, double y, Hit& hit) const;

    RowLayout m_layout;
};

/// That of the picture's RowsBand; one with no panes if that is hidden.
const RowLayout& rowLayoutOf(const Picture& picture);

} // namespace smscope
