#include "core/client/what_if.h"

#include "core/base/json.h"
#include "core/run/replay.h"
#include "core/scenario/knob_table.h"

namespace smscope {
namespace {

/// Fails if a knob was turned that only the simulator or a GPU can honour.
void check_replay_honours(const Scenario& before, const Scenario& after, const Architecture& arch) {
    for (size_t i = 0; i < std::min(before.launches.size(), after.launches.size()); ++i) {
        const Launch& launch = before.launches[i];
        if (after.launches[i] == launch) {
            continue;
        }
        for (const KnobSpec& knob : knob_table()) {
            const bool is_turned = knob.field.get(before, launch) != knob.field.get(after, after.launches[i]);
            const bool is_ignored = knob.applies({launch, arch, RunMethod::simulate}) &&
                                    !knob.applies({launch, arch, RunMethod::replay});
            if (is_turned && is_ignored) {
                fail(ErrorKind::usage,
                     "A replay keeps the measured block times, so it cannot change {}. That needs {}.",
                     knob.key, knob.needs);
            }
        }
    }
}

} // namespace

Trace replay_what_if(const Trace& measured, const WhatIf& change, const Progress& progress) {
    Scenario scenario = scenario_of(measured);
    if (change.sets_device) {
        // The count was the measured device's.
        scenario.sm_count.reset();
    }
    const Scenario unturned = scenario;
    change.turn_knobs(scenario);
    check_replay_honours(unturned, scenario, replayed_device(measured).arch);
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
