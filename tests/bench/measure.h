#pragma once

#include "core/simulate/simulate.h"

#include <algorithm>
#include <ctime>

namespace smscope::bench {

/// One launch on an H200, whose blocks last from 5 to 25 µs.
inline Trace uneven_trace(std::int64_t blocks) {
    Scenario scenario = default_scenario();
    Launch& launch = scenario.launches.front();
    launch.grid = Dim3{static_cast<std::uint32_t>(blocks)};
    launch.duration_us = 5;
    launch.jitter_us = 20;
    return simulate(scenario);
}

/// Processor time, which other programs on the machine disturb less than they do the wall clock.
template <typename Work>
double milliseconds_for(Work work) {
    const std::clock_t start = std::clock();
    work();
    return 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

inline double median_of(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

} // namespace smscope::bench
