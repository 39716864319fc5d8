#pragma once

#include "app/paint/picture/stack.h"
#include "app/paint/scene/describe.h"

class QFontMetricsF;

namespace smscope {

class Band;
class Ink;
class Picture;
class Painting;

/// What lies under a point.
struct Hit {
    enum class Drag { pan, measure, moveView, moveCursor };

    const Band* band = nullptr; ///< Null between the bands.
    Drag drag = Drag::pan;      ///< What a drag from here does.
    QRect plot;                 ///< The one that holds the point.
    TimeWindow time;            ///< The pixel's.
    QRectF rect;                ///< Of the bar, to outline.

    bool onReference = false; ///< What follows is of the scene's reference, not of its timeline.
    std::optional<size_t> row;
    std::optional<BlockRef> block;
    std::optional<size_t> inner; ///< As Selection::inner.
    std::optional<LaunchIndex> launch;
    std::optional<size_t> span;
    std::optional<HostRef> host;
};

/// A plot across which the time in view runs. The picture draws the grid behind it, and the selected range
/// and the findings' markers over it.
struct TimePlot {
    QRect rect;
    bool isReference = false; ///< Findings are not of the reference, so it gets no markers.
    bool hasOwnGrid = false;
    bool isCovered = false; ///< On an image, the band writes every pixel of it.
};

/// The height that the bands share out.
struct Room {
    int height = 0;          ///< What is left after all headings, axes and other pieces of a fixed height.
    std::optional<int> rest; ///< Only for the band that stretches most: what the others leave of `height`.
};

/// A horizontal part of the picture, such as the streams or the rows of blocks. It alone knows its height,
/// how it is drawn, and what lies under a point of it. Only place() and paint() must be written.
class Band {
public:
    enum class Axis { none, above, below };

    /// The picture has no columns or other bands yet.
    explicit Band(const Picture& picture);
    virtual ~Band() = default;
    Band(const Band&) = delete;
    Band& operator=(const Band&) = delete;

    // Layout, in the order in which the picture asks.

    /// A band that has nothing to show of this scene is left out.
    [[nodiscard]] virtual bool isEmpty() const { return false; }
    /// What its labels need, left of the plots.
    [[nodiscard]] virtual double labelWidth(const QFontMetricsF& /*font*/) const { return 0; }
    /// Which of the two time axes it is read against.
    [[nodiscard]] virtual Axis axis() const { return Axis::none; }
    /// Of the bands that give more than 0, the one that gives most gets Room::rest.
    [[nodiscard]] virtual int stretch() const { return 0; }
    /// Takes its headings, plots and gaps from the stack, which is all that tells its height. It is called
    /// three times, first with no room at all, so it should be quick.
    virtual void place(Stack& stack, const Room& room) = 0;
    /// Works out what depends on its final size.
    virtual void arrange() {}
    [[nodiscard]] virtual std::vector<TimePlot> timePlots() const { return {}; }

    // Drawing.

    virtual void paint(const Painting& painting) const = 0;
    /// Tints a highlighted finding's place: by default its time, on each time plot.
    virtual void shade(const Ink& ink, const Finding& finding, const QColor& color) const;
    /// Drawn over the rest, and anew whenever the pointer moves.
    virtual void paintSelection(const Ink& /*ink*/) const {}

    /// What is filled in to show the time cursor: by default a line through each time plot.
    [[nodiscard]] virtual std::vector<QRectF> timeCursorMarks(const TimeCursor& cursor) const;

    // The pointer.

    /// Empty if the point is not in the band. By default a point in a time plot is, and a drag there
    /// measures.
    [[nodiscard]] virtual std::optional<Hit> hitTest(QPointF point) const;
    /// For the card that follows the pointer. By default that of the hit's block, row, span or launch.
    [[nodiscard]] virtual Description describe(const Hit& hit) const;

protected:
    /// A hit on nothing in particular, if `plot` holds the point.
    [[nodiscard]] std::optional<Hit> hitOn(const QRect& plot, QPointF point, Hit::Drag drag) const;

    const Picture& m_picture;
    const Scene& m_scene;
    const Timeline& m_timeline;
};

/// A line of the list of bands.
struct BandKind {
    /// Names it in `--panels` and in settings. Null for a band that cannot be hidden.
    const char* key = nullptr;
    const char* label = nullptr;
    /// Null for a part of another band that can be hidden by itself.
    std::unique_ptr<Band> (*make)(const Picture&) = nullptr;
};

template <typename Kind>
std::unique_ptr<Band> makeBand(const Picture& picture) {
    return std::make_unique<Kind>(picture);
}

} // namespace smscope
