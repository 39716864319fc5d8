#include "app/model/setup.h"

#include "app/ui/knobs/knob_scale.h"
#include "core/run/replay.h"
#include "core/scenario/knobs.h"
#include "core/scenario/pinned_device.h"

#include <algorithm>
#include <set>

namespace smscope {

Setup setupOf(TimelinePtr timeline, std::string& whyNot) {
    const Trace& trace = timeline->trace();
    Setup setup{.original = std::move(timeline)};
    if (trace.launches.empty()) {
        whyNot = "This trace has no launches.";
        return setup;
    }
    setup.device = trace.devices.at(static_cast<size_t>(trace.launches.front().device));
    try {
        Scenario scenario = scenario_of(trace);
        name_device_in(scenario, setup.device);
        setup.scenario = std::make_shared<const Scenario>(std::move(scenario));
    } catch (const Error& error) {
        whyNot = error.what();
    }
    return setup;
}

Setup withScenario(const Setup& setup, Scenario scenario) {
    Setup changed{.device = PinnedDevice(*setup.scenario, setup.device).device_for(scenario),
                  .launch = std::min(setup.launch, scenario.launches.size() - 1)};
    changed.scenario = std::make_shared<const Scenario>(std::move(scenario));
    return changed;
}

Setup withDevice(const Setup& setup, const Device& device) {
    Scenario scenario = *setup.scenario;
    name_device_in(scenario, device);
    return {std::make_shared<const Scenario>(std::move(scenario)), device, setup.launch};
}

std::vector<std::string> fitKnobsTo(Scenario& scenario, const Device& before, const Device& after) {
    std::set<std::string> changes;
    for (size_t launch = 0; launch < scenario.launches.size(); ++launch) {
        const std::vector<Knob> offered = knobs_of(scenario, launch, after, true);
        for (const Knob& knob : knobs_of(scenario, launch, before, true)) {
            const Launch was = scenario.launches[launch];
            const auto same = std::ranges::find(offered, knob.key, &Knob::key);
            if (same == offered.end()) {
                set_knob(scenario, launch, knob.key, "");
                if (scenario.launches[launch] != was) {
                    changes.insert(knob.label + " does not apply");
                }
            } else if (same->max < knob.max && knob.value > same->max) {
                Knob most = *same;
                most.text = knobValueText(knob, same->max).toStdString();
                set_knob(scenario, launch, knob.key, most.text);
                changes.insert(most.label + " is cut to " + knobDisplayText(most).toStdString());
            }
        }
    }
    return {changes.begin(), changes.end()};
}

void addCopyOfLaunch(Scenario& scenario, size_t launch) {
    std::vector<Launch>& launches = scenario.launches;
    Launch copy = launches.at(launch);
    copy.stream = std::ranges::max_element(launches, {}, &Launch::stream)->stream + 1;
    for (size_t number = launches.size();
         std::ranges::find(launches, copy.name, &Launch::name) != launches.end(); ++number) {
        copy.name = "k" + std::to_string(number);
    }
    launches.push_back(std::move(copy));
}

void History::restart(Setup setup) {
    m_setups = {std::move(setup)};
    m_index = 0;
}

void History::push(Setup setup, bool amend) {
    // A recorded program's scenario is large, so fewer steps of it are kept.
    const size_t mostSteps = std::clamp<size_t>(200'000 / (setup.scenario->launches.size() + 1), 3, 200);
    m_setups.resize(amend && canUndo() ? m_index : m_index + 1);
    m_setups.push_back(std::move(setup));
    while (m_setups.size() > mostSteps) {
        // The first setup stays: it may be the opened file.
        m_setups.erase(m_setups.begin() + 1);
    }
    m_index = m_setups.size() - 1;
}

} // namespace smscope
