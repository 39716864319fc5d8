#pragma once

#include "core/scenario/scenario.h"

namespace smscope {

/// Whether both run the same kernels from files on the same arguments, so that their outputs should agree
/// however the other knobs differ. False where there is no kernel file.
bool poses_same_problem(const Scenario& one, const Scenario& other);

/// "block 256, TILE 16": what `reference` sets differently for this launch; empty if nothing.
std::string describe_reference(const Scenario& scenario, const Scenario& reference, size_t launch);

} // namespace smscope
