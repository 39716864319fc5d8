#include "core/client/what_if.h"

#include "core/run/replay.h"

namespace smscope {

Trace replay_what_if(const Trace& measured, const WhatIf& change, const Progress& progress) {
    Scenario scenario = scenario_of(measured);
    if (change.sets_device) {
        // The count was the measured device's.
        scenario.sm_count.reset();
    }
    change.turn_knobs(scenario);
    if (change.sets_device || change.sets_sm_count) {
        return replay(measured, scenario, device_of(scenario), progress);
    }
    const Device& own_device = measured.devices.at(static_cast<size_t>(measured.launches.at(0).device));
    return replay(measured, scenario, own_device, progress);
}

} // namespace smscope
