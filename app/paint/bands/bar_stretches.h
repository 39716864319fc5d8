#pragma once

#include "app/paint/bands/row_layout.h"

namespace smscope {

// Which parts of the view are drawn as bars, and which as residency.

/// Whether rows that were tall enough would show any bars.
bool hasWideBlocks(const Picture& picture, const Pane& pane);
/// Fills in the pane's barStretches and hasResidency, once the rows have their height.
void chooseBarStretches(const Picture& picture, const RowLayout& layout, RowPane& pane);

} // namespace smscope
