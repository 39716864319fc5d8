#include "app/model/setup.h"

#include "app/ui/knobs/knob_scale.h"
#include "core/device/catalogue.h"
#include "core/run/replay.h"
#include "core/run/simulate/simulate.h"
#include "core/scenario/knobs.h"

#include <algorithm>
#include <set>

namespace smscope {
namespace {

/// Makes the scenario name `device` as nearly as the catalogue allows, for when it is saved or swept.
void nameDeviceIn(Scenario& scenario, const Device& device) {
    for (const std::string& name : {device.id, device.arch.name}) {
        try {
            const bool sameSize = find_device(name).sm_count == device.sm_count;
            scenario.device = name;
            scenario.sm_count =
                sameSize || device.sm_count == 0 ? std::nullopt : std::optional(device.sm_count);
            return;
        } catch (const Error&) {
            continue;
        }
    }
}

/// The setup's device, unless `scenario` names another.
Device deviceAfter(const Setup& setup, const Scenario& scenario) {
    if (scenario.device != setup.scenario->device || (!scenario.sm_count && setup.scenario->sm_count)) {
        return device_of(scenario);
    }
    return scenario.sm_count != setup.scenario->sm_count ? with_sm_count(setup.device, *scenario.sm_count)
                                                         : setup.device;
}

} // namespace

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
        nameDeviceIn(scenario, setup.device);
        setup.scenario = std::make_shared<const Scenario>(std::move(scenario));
    } catch (const Error& error) {
        whyNot = error.what();
    }
    return setup;
}

Setup withScenario(const Setup& setup, Scenario scenario) {
    Setup changed{.device = deviceAfter(setup, scenario),
                  .launch = std::min(setup.launch, scenario.launches.size() - 1)};
    changed.scenario = std::make_shared<const Scenario>(std::move(scenario));
    return changed;
}

Setup withDevice(const Setup& setup, const Device& device) {
    Scenario scenario = *setup.scenario;
    nameDeviceIn(scenario, device);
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

std::vector<std::string> kernelFilesOf(const Scenario& scenario) {
    std::vector<std::string> files;
    for (const Launch& launch : scenario.launches) {
        if (is_kernel_file(launch) && std::ranges::find(files, launch.workload) == files.end()) {
            files.push_back(launch.workload);
        }
    }
    return files;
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

Trace ModelRunner::run(const Scenario& scenario, const RunOptions& options, const Progress& progress) {
    const Device device = deviceAfter(m_setup, scenario);
    Trace trace = m_measured ? replay(m_measured->trace(), scenario, device, progress)
                             : simulate(scenario, device, progress);
    if (!options.keep_blocks) {
        drop_blocks(trace);
    }
    return trace;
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
