#pragma once

class QStyle;

namespace smscope {

/// Gives buttons, fields, lists and scroll bars the flat look of currentTheme().
QStyle* makeFlatStyle();

} // namespace smscope
