#pragma once

#include "app/paint/picture/painting.h"
#include "core/timeline/range_pieces.h"

namespace smscope {

/// In pixels. Turns and phases narrower than this, on average over their lane, do not split a bar.
inline constexpr double minPieceWidth = 3;

/// Where a line of bars lies. Each bar is a pale box, whose lowest part is solid.
struct BarShape {
    QRectF box;
    double solidHeight = 0;
    bool labelsAbove = false; ///< The room above the box is free, for labels that do not fit in it.
};

/// Gathers a line of bars as a colour for each column, and then draws it, with its labels.
class BarLine {
public:
    /// `backdrop` shows between neighbouring bars.
    BarLine(const Painting& painting, Canvas& canvas, const Coloring& coloring, std::vector<QRgb> backdrop,
            int plotWidth);

    [[nodiscard]] const Columns& columns() const { return m_columns; }
    /// Between neighbouring bars, in columns.
    [[nodiscard]] int gap() const { return m_gap; }
    /// Of a lane whose ranges are just wide enough to tell apart, in ticks.
    [[nodiscard]] double shortestPiece() const { return minPieceWidth * m_columnsPerPixel * m_columns.width; }

    /// Nothing is drawn above or below `clip`.
    void begin(const BarShape& shape, const QRectF& clip);
    /// Bars must come from left to right.
    void addBar(ColumnRange bar, QRgb color);
    /// Marks where a bar starts through its pale part too, so that pale bars can be counted.
    void addStart(ColumnRange bar, QRgb color);
    void addNumber(ColumnRange bar, std::int64_t number);
    /// Over bars already added. Each has its phase's colour, or else a tone of `blockColor`.
    void addPieces(const InsideIndex& index, std::span<const RangePiece> pieces,
                   std::optional<QRgb> blockColor);
    /// Likewise, for a bar that is no wider than a sketch. It gets the phases' colours and no labels.
    void addSketch(const InsideIndex& index, const BlockSketch& sketch, TimeRange time, ColumnRange bar);
    void draw();

private:
    /// A number, or else a name.
    struct Label {
        ColumnRange columns;
        std::uint32_t number = 0;
        QString name;
    };

    struct Tones {
        QRgb solid = 0;
        QRgb pale = 0;
    };

    /// By WarpRange::label.
    const std::vector<Tones>& labelTones(const InsideIndex& index);
    void fill(ColumnRange range, QRgb solid, QRgb pale);
    void placeLabels();
    [[nodiscard]] bool hasRoomForLabel(ColumnRange bar) const;
    [[nodiscard]] double widthOf(const Label& label) const;
    void addPlates();
    void drawLabel(const Label& label) const;

    const Painting& m_painting;
    Canvas& m_canvas;
    const Coloring& m_coloring;
    const Columns m_columns;
    const double m_columnsPerPixel;
    const int m_gap;
    const std::vector<QRgb> m_backdrop;

    QRectF m_clip;
    QRectF m_solidRect;
    QRectF m_paleRect; ///< Empty for bars that are solid throughout.
    bool m_labelsAbove = false;
    QRectF m_labelRect;
    int m_labelPixels = 0; ///< 0 where labels would not be legible.
    bool m_labelsAreOnPale = false;
    bool m_labelsNeedPlates = false; ///< Neither part is tall enough, so one lends its colour to the other.

    const InsideIndex* m_tonedIndex = nullptr;
    std::vector<Tones> m_labelTones;

    std::vector<QRgb> m_solid;
    std::vector<QRgb> m_pale;
    std::vector<ColumnRange> m_parts;
    std::vector<Label> m_labels;
    std::vector<std::pair<int, QRgb>> m_starts;
};

} // namespace smscope
