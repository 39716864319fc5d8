#include "core/run/model_runners.h"

#include "core/run/replay.h"
#include "core/run/simulate/simulate.h"

namespace smscope {

Trace SimulatorRunner::run(const Scenario& scenario, const RunOptions& options, const Progress& progress) {
    const Device device = device_ ? device_->device_for(scenario) : device_of(scenario);
    Trace trace = simulate(scenario, device, progress);
    if (!options.keep_blocks) {
        drop_blocks(trace);
    }
    return trace;
}

Trace ReplayRunner::run(const Scenario& scenario, const RunOptions& options, const Progress& progress) {
    Trace trace = replay(*measured_, scenario, device_.device_for(scenario), progress);
    if (!options.keep_blocks) {
        drop_blocks(trace);
    }
    return trace;
}

} // namespace smscope
