#pragma once

#include "core/analysis/finding_rules.h"

namespace smscope {

/// The changes that might cure the finding, the simplest first. The trace must have a scenario.
std::vector<Offer> candidate_offers(const Finding& finding, const ExaminedLaunch& examined);

/// Gives each finding the candidate that the simulator expects the most of, with that gain.
void offer_changes(const Trace& trace, const GpuUse& use, std::vector<Finding>& findings,
                   const Progress& progress);

} // namespace smscope
