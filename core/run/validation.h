#pragma once

#include "core/run/runner.h"

namespace smscope {

/// A prediction counts as right when schedule_error() is at most this.
inline constexpr double accepted_schedule_error = 0.03;

/// `spin` scenarios that fit the device, named in their titles: in thirteen, three single launches, one with
/// clusters where the device has them, and nine mixes of two to five launches over up to four streams. A
/// seed gives the same ones on every platform.
std::vector<Scenario> random_scenarios(const Device& device, int count, std::uint32_t seed);

struct ValidatedCase {
    Scenario scenario;
    std::vector<std::vector<TimeRange>> runs; ///< Each launch's start and end, run by run.
    std::vector<int> smem_configs;
    std::vector<TimeRange> predicted;
    double error = 0;  ///< Against the nearest run.
    double spread = 0; ///< The same measure between the two runs that differ most.
};

/// Runs the scenario `runs` times, and predicts it from its knobs alone.
ValidatedCase validate_case(const Scenario& scenario, const Device& device, Runner& gpu,
                            const RunOptions& options, int runs, const Progress& progress);

} // namespace smscope
