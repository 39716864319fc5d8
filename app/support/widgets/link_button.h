#pragma once

#include <QPushButton>

namespace smscope {

/// A button that looks like a link, and ends in an ellipsis when it is too long.
QPushButton* makeLink(const QString& text);
/// Sets any button's text, in which '&' is no shortcut.
void setLiteralText(QAbstractButton* button, const QString& text);

} // namespace smscope
