#pragma once

#include "app/paint/bands/row_layout.h"

namespace smscope {

/// The names left of the pane's rows in view, as many as have room, and the rules between the rows.
void paintRowLabels(const Picture& picture, const Ink& ink, const RowLayout& layout, const RowPane& pane);

} // namespace smscope
