#pragma once

#include "app/paint/moment/sheet.h"

namespace smscope {

/// One SM at the scene's moment: a bar for each resource, filled by the resident blocks, with the next
/// waiting block against the room that is left. Beside or under them is what one block asks, is given and
/// wastes.
void paintSm(const Sheet& sheet, const QRectF& area);

/// The picture's caption, for a screen reader.
QString describeSm(const Scene& scene);

} // namespace smscope
