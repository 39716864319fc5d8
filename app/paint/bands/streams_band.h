#pragma once

#include "app/paint/bands/item_line.h"
#include "app/paint/picture/band.h"

namespace smscope {

/// Those that use a GPU of the scene's scope.
std::set<int> processesInScope(const Scene& scene);

/// Launches and copies by stream, then the host's ranges: a line for each of the timeline's tracks.
class StreamsBand final : public Band {
public:
    explicit StreamsBand(const Picture& picture);

    [[nodiscard]] bool isEmpty() const override { return m_lines == 0; }
    [[nodiscard]] double labelWidth(const QFontMetricsF& font) const override;
    [[nodiscard]] Axis axis() const override { return Axis::above; }
    void place(Stack& stack, const Room& room) override;
    [[nodiscard]] std::vector<TimePlot> timePlots() const override { return {{m_plot}}; }
    void paint(const Painting& painting) const override;
    void paintSelection(const Ink& ink) const override;
    [[nodiscard]] std::optional<Hit> hitTest(QPointF point) const override;

    [[nodiscard]] bool showsCopies() const;
    /// Of the track at this position from the top.
    [[nodiscard]] QRectF trackRect(size_t position) const;
    /// Of the track that has this launch or copy; empty if that is not shown.
    [[nodiscard]] QRectF trackRectOf(const TrackItem& item) const;

private:
    using Bar = ItemBar<TrackItem>;

    void paintName(const Ink& ink, const Bar& bar) const;
    void paintWait(const Ink& ink, const Track& track, const Bar& bar) const;
    void paintPrediction(const Ink& ink, const Bar& bar) const;
    [[nodiscard]] bool annotatesLaunches() const;

    std::vector<const Track*> m_tracks; ///< From the top.
    size_t m_lines = 0;                 ///< That there is room for, which the tracks in view need not fill.
    size_t m_tracksLeftOut = 0;
    QRect m_plot;
};

} // namespace smscope
