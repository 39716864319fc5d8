#include "app/paint/bands/axis_band.h"

#include "app/paint/picture/painting.h"

namespace smscope {

bool AxisBand::someBandWants(Axis side) const {
    return std::ranges::count(m_picture.bands(), side, &Band::axis) > 0;
}

void AxisBand::paint(const Painting& painting) const {
    if (m_plot.isEmpty()) {
        return;
    }
    const QRectF plot = m_plot;
    double freeFrom = m_picture.bounds().left();
    for (const Tick& tick : m_picture.ticks()) {
        const double width = painting.ink.widthOf(tick.label);
        const double left = m_picture.scale().xOf(tick.time) - width / 2;
        if (left >= freeFrom && left + width <= plot.right() + 2) {
            painting.ink.text({left, plot.top(), width, plot.height()}, Qt::AlignLeft, tick.label,
                              painting.theme.mutedText);
            freeFrom = left + width + 4;
        }
    }
}

void AxisBand::paintRange(const Ink& ink) const {
    const TimeScale& scale = m_picture.scale();
    const std::optional<TimeRange> range = m_scene.selection.range;
    const QRectF stretch = range ? scale.stretchOf(*range, m_plot) : QRectF();
    if (stretch.isEmpty()) {
        return;
    }
    const QString length = TimeFormat(m_scene).length(*range);
    const double width = ink.widthOf(length, Ink::strong) + m_picture.lineHeight();
    const double centred = stretch.center().x() - width / 2;
    const double left = std::max<double>(scale.left, std::min(centred, scale.right() - width));
    ink.fill({stretch.left(), stretch.bottom() - 2, stretch.width(), 2}, m_scene.theme.text);
    ink.badge({left, stretch.top(), width, stretch.height()}, Qt::AlignHCenter, length,
              m_scene.theme.background, m_scene.theme.text, Ink::strong);
}

/// A grip, to drag it by.
std::vector<QRectF> AxisBand::timeCursorMarks(const TimeCursor& cursor) const {
    if (m_plot.isEmpty()) {
        return {};
    }
    const TimeScale& scale = m_picture.scale();
    const QRectF plot = m_plot;
    return {scale.lineAt(cursor.time, plot),
            scale.lineAt(cursor.time, plot.adjusted(0, 0, 0, 5 - plot.height()), 10)};
}

std::optional<Hit> AxisBand::hitTest(QPointF point) const {
    return hitOn(m_plot, point, Hit::Drag::measure);
}

void UpperAxisBand::place(Stack& stack, const Room& /*room*/) {
    if (someBandWants(Axis::above) || !someBandWants(Axis::below)) {
        m_plot = stack.plot(m_picture.lineHeight());
    }
}

void UpperAxisBand::paintSelection(const Ink& ink) const {
    paintRange(ink);
}

void LowerAxisBand::place(Stack& stack, const Room& /*room*/) {
    const bool isLow = m_picture.bounds().height() <= (m_scene.minimap ? 40 : 24) * m_picture.lineHeight();
    const bool upperMustDo = isLow && someBandWants(Axis::above);
    if (!someBandWants(Axis::below)) {
        return;
    }
    stack.skip(3); // Clear of the label of zero above it.
    if (!upperMustDo) {
        m_plot = stack.plot(m_picture.lineHeight());
    }
}

void LowerAxisBand::paintSelection(const Ink& ink) const {
    if (!someBandWants(Axis::above)) {
        paintRange(ink);
    }
}

} // namespace smscope
