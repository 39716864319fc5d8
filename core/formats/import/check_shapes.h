#pragma once

#include "core/formats/import/imported.h"

namespace smscope {

/// Holds each launch's blocks against its grid, and settles whether a launch without any can have them
/// estimated.
void check_grids(Imported& file);

/// Notes the launches whose shape is missing or, where the user `supplied` shapes, partial or at odds with
/// the blocks.
void note_doubtful_shapes(Trace& trace, bool supplied);

/// Notes the launches whose occupancy hangs on the digits that the file left out.
void note_rounded_smem(Imported& file);

} // namespace smscope
