#pragma once

#include "core/run/simulate/simulate.h"

#include <algorithm>
#include <ctime>
#include <fstream>

#ifdef __GLIBC__
#include <malloc.h>
#endif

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

/// A line of Linux's account of this process, such as "VmRSS:"; 0 elsewhere.
inline double process_bytes(const std::string& key) {
    std::ifstream status("/proc/self/status");
    double kilobytes = 0;
    for (std::string word; status >> word;) {
        if (word == key) {
            status >> kilobytes;
        }
    }
    return 1024 * kilobytes;
}

/// Gives freed memory back, as a fresh process would have none, and starts the peak again.
inline void reset_peak_memory() {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
    std::ofstream("/proc/self/clear_refs") << 5;
}

} // namespace smscope::bench
