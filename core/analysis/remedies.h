#pragma once

#include "core/analysis/finding_rules.h"

namespace smscope {

/// One way to act on a finding by turning the scenario's knobs.
struct Offer {
    std::vector<KnobChange> change;
    std::string label;
    std::string note;
    bool keeps_work = true;
    /// False where real blocks would change speed in a way that the trace cannot tell.
    bool predictable = true;
};

/// The simplest first. The suspect's trace must have a scenario.
std::vector<Offer> remedies_for(const Finding& finding, const Suspect& suspect);

/// Gives each finding the remedy that the simulator expects the most of, with that gain.
void offer_changes(const Trace& trace, const GpuUse& use, std::vector<Finding>& findings,
                   const Progress& progress);

} // namespace smscope
