#pragma once

#include "app/support/window_settings.h"

namespace smscope {

/// Sets the application's style, font and palette; `system` keeps following the desktop. Widgets hear of
/// a change as QEvent::PaletteChange, and then read currentTheme(). UI thread only.
void applyTheme(ThemeChoice choice);

} // namespace smscope
