#pragma once

#include <QWidget>

namespace smscope {

/// The widgets in `root` that Tab can reach, in the order of its layout.
QWidgetList tabStopsIn(QWidget* root);

/// Gives the focus by keyboard, and scrolls to it.
void tabTo(QWidget* stop);

/// Moves the focus as Tab should, by the layout. Qt follows the order of creation, which rows added later
/// break. False if `root` has no stops.
bool tabByLayout(QWidget* root, bool forward);

} // namespace smscope
