#pragma once

// Qt starts only for a command that draws.
namespace smscope {

/// Makes fonts and images usable, with or without a display.
void ensureGui();
/// As ensureGui(), but on the user's display. Fails, saying how to export an image, if there is none.
void ensureDisplay();
/// Call this before main() returns, since Qt's application must go before Qt's own statics do.
void endGui();

} // namespace smscope
