#include "app/support/widgets/tab_order.h"

#include "app/support/widgets/scrolling.h"

#include <QLayout>
#include <QScrollArea>
#include <QSplitter>
#include <QTabBar>
#include <QTabWidget>

#include <algorithm>

namespace smscope {
namespace {

void collectTabStops(QWidget* widget, QWidgetList& stops);

void collectTabStops(const QLayout* layout, QWidgetList& stops) {
    for (int i = 0; i < layout->count(); ++i) {
        if (QLayoutItem* item = layout->itemAt(i); item->layout() != nullptr) {
            collectTabStops(item->layout(), stops);
        } else {
            collectTabStops(item->widget(), stops);
        }
    }
}

void collectTabStops(QWidget* widget, QWidgetList& stops) {
    if (widget == nullptr || widget->isHidden() || !widget->isEnabled()) {
        return;
    }
    if (const auto* scroller = qobject_cast<QScrollArea*>(widget)) {
        collectTabStops(scroller->widget(), stops);
    } else if (const auto* splitter = qobject_cast<QSplitter*>(widget)) {
        for (int i = 0; i < splitter->count(); ++i) {
            collectTabStops(splitter->widget(i), stops);
        }
    } else if (const auto* tabs = qobject_cast<QTabWidget*>(widget)) {
        stops << tabs->tabBar();
        collectTabStops(tabs->currentWidget(), stops);
    } else {
        const bool container = widget->layout() != nullptr;
        const bool takesTab = (widget->focusPolicy() & Qt::TabFocus) != 0;
        const bool handsFocusToChild = container && widget->focusProxy() != nullptr;
        if (takesTab && !handsFocusToChild) {
            stops << widget;
        }
        if (container) {
            collectTabStops(widget->layout(), stops);
        }
    }
}

} // namespace

QWidgetList tabStopsIn(QWidget* root) {
    QWidgetList stops;
    collectTabStops(root, stops);
    return stops;
}

void tabTo(QWidget* stop) {
    stop->setFocus(Qt::TabFocusReason);
    scrollTo(stop);
}

bool tabByLayout(QWidget* root, bool forward) {
    QWidgetList stops = tabStopsIn(root);
    if (stops.isEmpty()) {
        return false;
    }
    if (!forward) {
        std::ranges::reverse(stops);
    }
    // The focus may be inside a stop, as in a list's editor.
    qsizetype current = -1;
    for (QWidget* focused = root->window()->focusWidget(); focused != nullptr && current < 0;
         focused = focused->parentWidget()) {
        current = stops.indexOf(focused);
    }
    tabTo(stops[(current + 1) % stops.size()]);
    return true;
}

} // namespace smscope
