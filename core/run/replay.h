#pragma once

#include "core/base/progress.h"
#include "core/run/recorded_scenario.h"

namespace smscope {

/// What would have happened with `changed`, which is scenario_of(measured) with any knobs turned, on
/// `device`. Every block keeps its measured duration; a larger grid reuses them in turn. A note says so.
///
/// A program's launches wait for much that the model cannot see. So where a recording or a profile stays on
/// its own GPU, only the turned launches and what waits for them change. Otherwise this is replay_whole().
Trace replay(const Trace& measured, const Scenario& changed, const Device& device,
             const Progress& progress = {});

/// As replay(), but the model schedules every launch anew.
Trace replay_whole(const Trace& measured, const Scenario& changed, const Device& device,
                   const Progress& progress = {});

struct Prediction {
    Trace trace;
    double error = 0; ///< See schedule_error().
};

/// What the model expects of a measured trace. `spin` launches are predicted from their knobs alone;
/// other kernels' block durations cannot be, and are taken from the measurement.
Prediction predict(const Trace& measured, const Progress& progress = {});

/// The largest miss in any launch's start or end, over the measured length.
double schedule_error(const std::vector<TimeRange>& predicted, const std::vector<TimeRange>& measured);
std::vector<TimeRange> launch_times(const Trace& trace);

} // namespace smscope
