#include "app/ui/views/moment/moment_canvas.h"

#include "app/paint/moment/chip_picture.h"
#include "app/paint/moment/sm_picture.h"
#include "app/paint/moment/viewpoint.h"
#include "app/support/text.h"
#include "app/ui/views/follower.h"
#include "app/ui/views/timeline/timeline_view.h"

#include <QMouseEvent>
#include <QToolTip>

#include <algorithm>

namespace smscope {

MomentCanvas::MomentCanvas(TimelineView& view, Subject subject) : m_view(view), m_subject(subject) {
    setObjectName(subject == Subject::sm ? "smView" : "chipView");
    setAccessibleName(subject == Subject::sm ? "One SM at the time cursor" : "The chip at the time cursor");
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumHeight(110);
    new ViewFollower(&view, this, [this] { update(); });
    connect(&view, &TimelineView::timeCursorChanged, this, [this] { update(); });
}

MomentCanvas::Areas MomentCanvas::areas() const {
    const double em = m_view.scene().fontPixels;
    const QRectF whole = QRectF(rect()).adjusted(em, 4, -em, -4);
    if (m_subject == Subject::sm) {
        return {.sm = whole};
    }
    if (whole.width() < 78 * em) {
        return {.chip = whole};
    }
    const double smWidth = std::min(46 * em, 0.4 * whole.width());
    return {.chip = whole.adjusted(0, 0, -smWidth - 1.5 * em, 0),
            .sm = whole.adjusted(whole.width() - smWidth, 0, 0, 0)};
}

void MomentCanvas::paintEvent(QPaintEvent* /*event*/) {
    const Scene& scene = m_view.scene();
    // Ink draws text fastest on an image.
    QImage image(size() * devicePixelRatioF(), QImage::Format_RGB32);
    image.setDevicePixelRatio(devicePixelRatioF());
    image.fill(scene.theme.background);
    if (scene.timeline) {
        QPainter painter(&image);
        const Sheet sheet(painter, scene, &m_texts);
        const Areas parts = areas();
        if (!parts.chip.isEmpty()) {
            paintChip(sheet, parts.chip, /*marksSm=*/true);
        }
        if (!parts.sm.isEmpty()) {
            paintSm(sheet, parts.sm);
        }
    }
    QPainter(this).drawImage(0, 0, image);
}

QRectF MomentCanvas::tileOf(size_t row) const {
    const std::vector<ChipLayout::Tile> tiles = chipLayoutIn(m_view.scene(), areas().chip).tiles;
    const auto tile = std::ranges::find(tiles, row, &ChipLayout::Tile::row);
    return tile != tiles.end() ? tile->rect : QRectF();
}

std::optional<size_t> MomentCanvas::rowAt(QPointF point) const {
    if (m_view.scene().timeline && areas().chip.contains(point)) {
        for (const ChipLayout::Tile& tile : chipLayoutIn(m_view.scene(), areas().chip).tiles) {
            if (tile.rect.contains(point)) {
                return tile.row;
            }
        }
    }
    return std::nullopt;
}

void MomentCanvas::chooseRow(size_t row) {
    m_view.setTimeCursor(TimeCursor{static_cast<double>(vantageOf(m_view.scene()).time), row});
}

bool MomentCanvas::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip || !m_view.scene().timeline) {
        return QWidget::event(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    Scene scene = m_view.scene();
    const std::optional<size_t> row = rowAt(help->pos());
    if (row) {
        scene.cursor = TimeCursor{static_cast<double>(vantageOf(scene).time), *row};
    }
    // The caption may have been cut short.
    const bool isOnCaption = areas().sm.contains(help->pos()) && help->y() < 3 * scene.fontPixels;
    QToolTip::showText(help->globalPos(), row || isOnCaption ? plainToolTip(describeSm(scene)) : QString(),
                       this);
    return true;
}

void MomentCanvas::mousePressEvent(QMouseEvent* event) {
    if (const std::optional<size_t> row = rowAt(event->position())) {
        chooseRow(*row);
    }
}

void MomentCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
    if (rowAt(event->position())) {
        Q_EMIT smOpened();
    }
}

void MomentCanvas::keyPressEvent(QKeyEvent* event) {
    const QPoint step = arrowStep(*event);
    const TimelinePtr& timeline = m_view.scene().timeline;
    if (step.isNull() || !timeline || timeline->rows().empty()) {
        QWidget::keyPressEvent(event);
    } else if (step.x() != 0) {
        Q_EMIT stepAsked(step.x());
    } else {
        const std::ptrdiff_t row = static_cast<std::ptrdiff_t>(vantageOf(m_view.scene()).row) + step.y();
        chooseRow(static_cast<size_t>(std::clamp<std::ptrdiff_t>(row, 0, std::ssize(timeline->rows()) - 1)));
    }
}

} // namespace smscope
