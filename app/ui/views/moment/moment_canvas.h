#pragma once

#include "app/paint/canvas/ink.h"

#include <QWidget>

namespace smscope {

class TimelineView;

/// Shows the moment under a TimelineView's cursor: one SM, or the chip. A click on a tile picks its SM, which
/// is shown beside the chip where there is room.
class MomentCanvas : public QWidget {
    Q_OBJECT

public:
    enum class Subject { sm, chip };

    MomentCanvas(TimelineView& view, Subject subject);

    /// Empty if that row has no tile.
    [[nodiscard]] QRectF tileOf(size_t row) const;

Q_SIGNALS:
    /// A tile was double-clicked.
    void smOpened();
    void stepAsked(int direction);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    /// Either may be empty.
    struct Areas {
        QRectF chip;
        QRectF sm;
    };

    [[nodiscard]] Areas areas() const;
    [[nodiscard]] std::optional<size_t> rowAt(QPointF point) const;
    void chooseRow(size_t row);

    TimelineView& m_view;
    Subject m_subject;
    ShapedTexts m_texts;
};

} // namespace smscope
