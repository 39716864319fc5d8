#pragma once

#include "core/analysis/finding_rules.h"

namespace smscope {

// Rules about what happens inside one launch's blocks.

/// A tail or an imbalance, with a persistent kernel's turns in the place of its blocks.
std::optional<Finding> find_uneven_turns(const ExaminedLaunch& examined);
std::optional<Finding> find_dependency_wait(const ExaminedLaunch& examined);
/// The same for every launch of a kernel and shape.
std::optional<Finding> find_hidden_turns(const ExaminedLaunch& examined);

} // namespace smscope
