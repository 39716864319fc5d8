#pragma once

#include "core/timeline/timeline.h"

#include <QString>

namespace smscope {

// The built-in font has no Chinese, for example, and a server often has no other. Qt draws a character that
// no font has as nothing at all.

/// With each such character written as its code, such as "\u77e9", so that names still show and still differ.
QString withMissingGlyphsSpelt(const QString& text);

/// Says so if the trace's title, or a name in it, has such characters.
std::optional<Note> missingFontNote(const Timeline& timeline);

} // namespace smscope
