#include "app/model/fit_knobs.h"

#include "core/base/units.h"
#include "core/scenario/knobs.h"

#include <algorithm>
#include <set>

namespace smscope {

std::vector<std::string> fit_knobs_to(Scenario& scenario, const Device& before, const Device& after) {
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
                const auto most = static_cast<std::int64_t>(same->max);
                set_knob(scenario, launch, knob.key, std::to_string(most));
                const bool isBytes = knob.kind == Knob::Kind::bytes;
                changes.insert(same->label + " is cut to " +
                               (isBytes ? format_bytes(most) : format_count(most)));
            }
        }
    }
    return {changes.begin(), changes.end()};
}

} // namespace smscope
