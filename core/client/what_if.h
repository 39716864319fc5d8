#pragma once

#include "core/base/progress.h"
#include "core/trace/trace.h"

namespace smscope {

/// What a user changes in a measured run.
struct WhatIf {
    /// Gets the trace's launches as a scenario.
    std::function<void(Scenario&)> turn_knobs;
    // Which of the device's knobs that sets. With neither, the trace's own device is kept as it was measured.
    bool sets_device = false;
    bool sets_sm_count = false;
};

/// Schedules the trace's blocks again under the changed knobs, each with its measured duration.
Trace replay_what_if(const Trace& measured, const WhatIf& change, const Progress& progress = {});

} // namespace smscope
