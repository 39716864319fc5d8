#pragma once

#include "core/base/progress.h"
#include "core/trace/trace.h"

namespace smscope {

/// The trace's launches as a scenario, launch for launch: its own if it has one, else recorded launches of
/// the same shapes, streams and issue times. Fails if a launch's shape is unknown.
Scenario scenario_of(const Trace& trace);

/// Runs `changed` (scenario_of(measured), with any knobs turned) on `device`, with every block keeping
/// its measured duration; a larger grid reuses them in turn. The result is `estimated`, and says why.
Trace replay(const Trace& measured, const Scenario& changed, const Device& device,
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
