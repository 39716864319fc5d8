#include "app/panels/tab_order.h"

#include <QLayout>
#include <QScrollArea>
#include <QSplitter>
#include <QTabBar>
#include <QTabWidget>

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
    if (widget == nullptr || widget->isHidden()) {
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
        if ((widget->focusPolicy() & Qt::TabFocus) != 0 && !(container && widget->focusProxy() != nullptr)) {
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

void orderTabsByLayout(QWidget* window) {
    const QWidgetList stops = tabStopsIn(window);
    for (qsizetype i = 1; i < stops.size(); ++i) {
        QWidget::setTabOrder(stops[i - 1], stops[i]);
    }
}

} // namespace smscope
