#include "core/client/what_if.h"

#include "core/run/replay.h"

namespace smscope {

Trace replay_what_if(const Trace& measured, const WhatIf& change, const Progress& progress) {
    Scenario scenario = scenario_of(measured);
    if (change.sets_device) {
        // The count was the measured device's.
        scenario.sm_count.reset();
    }
    const Scenario unturned = scenario;
    change.turn_knobs(scenario);
    if (change.sets_device || change.sets_sm_count) {
        return replay(measured, scenario, device_of(scenario), progress);
    }
    if (scenario == unturned) {
        // With no knob turned, the question is what the model makes of the trace.
        return replay_whole(measured, scenario, replayed_device(measured), progress);
    }
    return replay(measured, scenario, replayed_device(measured), progress);
}

} // namespace smscope
