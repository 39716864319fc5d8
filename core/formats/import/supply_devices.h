#pragma once

#include "core/formats/import/imported.h"

namespace smscope {

/// Gives the file's devices what it left out: from `wanted`, which names no device if the user named none, or
/// else from the blocks. What is assumed or still unknown goes into the trace's notes.
void supply_devices(Imported& file, const Scenario& wanted);

} // namespace smscope
