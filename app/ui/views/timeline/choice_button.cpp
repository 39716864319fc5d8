#include "app/ui/views/timeline/choice_button.h"

#include "app/support/theme/theme.h"

#include <QMenu>
#include <QStyleOption>
#include <QStylePainter>

namespace smscope {
namespace {

constexpr int choicePadding = 7;
constexpr int choiceArrowRoom = 17;

} // namespace

ChoiceButton::ChoiceButton(QString title, QMenu* choices, QWidget* parent)
    : QToolButton(parent), m_title(std::move(title)) {
    setFocusPolicy(Qt::TabFocus);
    setFont(uiFont(12));
    setAttribute(Qt::WA_Hover);
    setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
    setToolTip(choices->title());
    // Not setMenu(), whose own event loop would hold up a script that presses the button.
    connect(this, &QToolButton::clicked, choices,
            [this, choices] { choices->popup(mapToGlobal(rect().bottomLeft())); });
}

void ChoiceButton::setChosen(const QString& chosen) {
    setText(m_title + ": " + chosen);
}

QSize ChoiceButton::sizeFor(const QString& label) const {
    return {choicePadding + fontMetrics().horizontalAdvance(label) + choiceArrowRoom,
            fontMetrics().height() + 9};
}

void ChoiceButton::paintEvent(QPaintEvent* /*event*/) {
    QStylePainter painter(this);
    QStyleOptionToolButton option;
    initStyleOption(&option);
    painter.drawPrimitive(QStyle::PE_PanelButtonCommand, option);

    const bool hasRoom = width() >= sizeHint().width();
    painter.setPen(currentTheme().text);
    painter.drawText(rect().adjusted(choicePadding, 0, 0, 0), Qt::AlignVCenter, hasRoom ? text() : m_title);

    const QPointF tip(width() - 9.5, height() / 2.0 + 2);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(currentTheme().mutedText, 1.3, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(QPolygonF({tip + QPointF(-3, -3), tip, tip + QPointF(3, -3)}));
}

} // namespace smscope
