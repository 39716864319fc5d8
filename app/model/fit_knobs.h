#pragma once

#include "core/scenario/scenario.h"

namespace smscope {

/// Brings the knobs that were set for `before` within the limits of `after`, and says what it changed.
std::vector<std::string> fit_knobs_to(Scenario& scenario, const Device& before, const Device& after);

} // namespace smscope
