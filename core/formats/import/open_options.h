#pragma once

#include "core/scenario/scenario.h"

namespace smscope {

/// What the user supplies where a file is silent.
struct OpenOptions {
    std::optional<std::string> device;
    std::optional<int> sm_count;
    /// Launch shapes, matched by name and then by order.
    std::optional<Scenario> scenario;
    /// Knobs as (key, text), for the launch named by `launch`, or the first.
    std::vector<std::pair<std::string, std::string>> knobs;
    std::string launch;
    /// "ns", "us", "ms", "s" or "cycles", for a CSV whose header does not say.
    std::string time_unit;
    /// The clock of a file that counts cycles; with it, times become nanoseconds.
    std::optional<double> clock_mhz;
};

} // namespace smscope
