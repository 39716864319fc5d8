#pragma once

#include <QBoxLayout>
#include <QWidget>

namespace smscope {

/// A vertical layout with no margins.
QVBoxLayout* makeColumn(QWidget* owner, int spacing);
/// Removes and deletes the layout's widgets.
void clearLayout(QLayout* layout);
/// A horizontal line.
QWidget* makeRule();

/// The largest that a window can be and still show its edges on its screen.
QSize roomOnScreen(const QWidget& window);

/// A rounded box that sets its contents off from the panel.
class Card : public QWidget {
protected:
    void paintEvent(QPaintEvent* event) override;
};

/// A Card with a vertical layout.
QWidget* makeCard();

} // namespace smscope
