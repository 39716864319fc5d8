#pragma once

namespace smscope {

/// Gives buttons, fields, lists and scroll bars the theme's flat look. Call it after applyTheme().
void useFlatStyle();

} // namespace smscope
