#include "app/support/widgets/scrolling.h"

#include "app/support/widgets/layouts.h"

#include <QEvent>
#include <QScrollArea>
#include <QScrollBar>

namespace smscope {
namespace {

class WheelGuard : public QObject {
public:
    using QObject::QObject;

    bool eventFilter(QObject* watched, QEvent* event) override {
        if (event->type() != QEvent::Wheel || static_cast<QWidget*>(watched)->hasFocus()) {
            return false;
        }
        event->ignore();
        return true;
    }
};

} // namespace

QWidget* makeScrollingPage(std::initializer_list<QWidget*> parts, int spacing) {
    auto* page = new QWidget;
    QVBoxLayout* column = makeColumn(page, spacing);
    for (QWidget* part : parts) {
        column->addWidget(part);
    }
    column->addStretch();
    auto* scroller = new QScrollArea;
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroller->setWidgetResizable(true);
    scroller->setMinimumWidth(250);
    scroller->setWidget(page);
    // The scroll bar takes its room from the margin, so that nothing moves when it appears.
    const auto setMargins = [column, bar = scroller->verticalScrollBar()] {
        column->setContentsMargins(14, 8, 14 - (bar->maximum() > 0 ? bar->sizeHint().width() : 0), 8);
    };
    QObject::connect(scroller->verticalScrollBar(), &QScrollBar::rangeChanged, column, setMargins);
    setMargins();
    return scroller;
}

void scrollTo(QWidget* widget) {
    for (QWidget* around = widget; around != nullptr; around = around->parentWidget()) {
        if (auto* scroller = qobject_cast<QScrollArea*>(around)) {
            scroller->ensureWidgetVisible(widget, 0, 24);
        }
    }
}

void ignoreWheelUnlessFocused(QWidget* control) {
    control->setFocusPolicy(Qt::StrongFocus);
    control->installEventFilter(new WheelGuard(control));
}

} // namespace smscope
