#pragma once

#include <QWidget>

namespace smscope {

/// The widgets in `root` that Tab can reach, in the order of its layout.
QWidgetList tabStopsIn(QWidget* root);

/// Makes Tab follow the layout. Qt follows the order of creation, which rows added later break.
void orderTabsByLayout(QWidget* window);

} // namespace smscope
