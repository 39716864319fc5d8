#pragma once

#include "core/analysis/gpu_use.h"

namespace smscope {

/// One device's time in a scope, or else from its first launch's start to its last one's end. The four parts
/// are in ticks of the whole GPU, and add up to `elapsed`.
struct TimeSplit {
    int device = 0;
    LaunchIndex some_launch = 0; ///< One that ran on it, to tell whose GPU it is.
    Ticks elapsed = 0;
    double idle_gpu = 0;  ///< No kernel ran.
    double empty_sms = 0; ///< A kernel ran, but these SMs held no block.
    double busy_sms = 0;
    double unknown = 0;         ///< A kernel ran of whose blocks nothing is known.
    Ticks idle_by_recorder = 0; ///< Of `idle_gpu`, what recording may have caused.
    bool estimated = false;     ///< The split between empty and busy SMs rests on inferred blocks.
};

/// One entry for each device of the scope that ever ran a launch. Never lays out blocks.
std::vector<TimeSplit> split_time(const Trace& trace, const GpuUse& use, const Scope& scope = {});

/// Whether the trace is a program's run, as opposed to a scenario's few launches.
bool is_program(const Trace& trace);

} // namespace smscope
