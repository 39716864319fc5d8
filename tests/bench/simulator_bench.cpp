#include "tests/bench/measure.h"

#include <benchmark/benchmark.h>

namespace smscope::bench {
namespace {

double milliseconds_to_simulate(const Scenario& scenario) {
    std::vector<double> times(5);
    std::ranges::generate(times, [&] {
        reset_peak_memory();
        return milliseconds_for([&] { simulate(scenario); });
    });
    return median_of(times);
}

/// Reports the time for `scenario_of_size(size)`, and its ratio to that for a tenth of the size.
template <typename ScenarioOfSize>
void measure_scaling(benchmark::State& state, int size, ScenarioOfSize scenario_of_size) {
    for ([[maybe_unused]] auto iteration : state) {
        const double tenth = milliseconds_to_simulate(scenario_of_size(size / 10));
        const Scenario scenario = scenario_of_size(size);
        const double whole = milliseconds_to_simulate(scenario);
        double blocks = 0;
        for (const Launch& launch : scenario.launches) {
            blocks += static_cast<double>(launch.grid->count());
        }
        state.SetIterationTime(whole / 1000);
        state.counters = {{"x_tenth", whole / tenth}, {"blocks_a_second", 1000 * blocks / whole}};
    }
}

void simulate_10M_blocks(benchmark::State& state, double jitter_us, std::uint32_t cluster) {
    measure_scaling(state, 10'000'000, [&](int blocks) {
        return Scenario{.launches = {{.grid = Dim3{static_cast<std::uint32_t>(blocks)},
                                      .cluster = {cluster},
                                      .duration_us = 5,
                                      .jitter_us = jitter_us}}};
    });
}
BENCHMARK_CAPTURE(simulate_10M_blocks, even, 0, 1)
    ->Iterations(1)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(simulate_10M_blocks, uneven, 20, 1)
    ->Iterations(1)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(simulate_10M_blocks, clusters, 20, 4)
    ->Iterations(1)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);

void simulate_10k_launches(benchmark::State& state) {
    measure_scaling(state, 10'000, [](int count) {
        Scenario scenario;
        for (int i = 0; i < count; ++i) {
            scenario.launches.push_back({.grid = Dim3{200},
                                         .block = {.smem_bytes = 4096 * (i % 5)},
                                         .duration_us = 10,
                                         .jitter_us = 10,
                                         .stream = i % 8,
                                         .priority = -(i % 3)});
        }
        return scenario;
    });
}
BENCHMARK(simulate_10k_launches)->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);

} // namespace
} // namespace smscope::bench
