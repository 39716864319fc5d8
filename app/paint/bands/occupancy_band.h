#pragma once

#include "app/paint/picture/band.h"

namespace smscope {

/// The mean over all SMs, stacked by colour, under the dashed theoretical ceiling. A few GPUs get a panel
/// each, and more share one.
class OccupancyBand final : public Band {
public:
    explicit OccupancyBand(const Picture& picture);

    [[nodiscard]] bool isEmpty() const override { return m_panels.empty(); }
    [[nodiscard]] Axis axis() const override { return Axis::below; }
    [[nodiscard]] int stretch() const override { return 2; }
    void place(Stack& stack, const Room& room) override;
    [[nodiscard]] std::vector<TimePlot> timePlots() const override;
    void paint(const Painting& painting) const override;
    [[nodiscard]] Description describe(const Hit& hit) const override;

private:
    /// Devices [first, last), averaged.
    struct Panel {
        size_t first = 0;
        size_t last = 1;
        QRect plot;
    };

    /// What the panels drew, for the legend.
    struct Drawn {
        std::set<float> ceilings;
        bool liveWarps = false;
        bool waiting = false;
    };

    void paintPanel(const Painting& painting, const Panel& panel, Drawn& drawn) const;
    /// Returns the level at the top of the plot.
    [[nodiscard]] double paintLevels(const Ink& ink, const QRectF& plot, double most) const;
    void paintHeading(const Painting& painting, const Drawn& drawn) const;

    std::vector<Panel> m_panels;
    QRect m_heading;
};

} // namespace smscope
