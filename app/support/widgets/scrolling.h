#pragma once

#include <QWidget>

namespace smscope {

/// A side panel's page: `parts` from the top, scrolling when they do not fit.
QWidget* makeScrollingPage(std::initializer_list<QWidget*> parts, int spacing);
/// Scrolls the pages around `widget` until it can be seen.
void scrollTo(QWidget* widget);
/// Keeps a scrolling page from turning `control` as the pointer passes over it.
void ignoreWheelUnlessFocused(QWidget* control);

} // namespace smscope
