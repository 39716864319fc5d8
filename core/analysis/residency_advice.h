#pragma once

#include "core/analysis/finding_rules.h"
#include "core/occupancy/advice.h"

namespace smscope {

/// The nearest value of each resource that fits another block. Empty if the grid has none to add.
std::vector<Gain> residency_gains(const Suspect& suspect);

/// The one of them that is only a little below what the launch uses.
std::optional<Gain> nearby_gain(const Suspect& suspect);

/// `bytes` in the unit that the launch's own shared memory is shown in, so that the two compare.
std::string smem_text(const Suspect& suspect, int bytes);

} // namespace smscope
