#include "core/run/validation.h"

#include "core/occupancy/smem_config.h"
#include "core/run/replay.h"
#include "core/run/simulate/simulate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace smscope {
namespace {

class ScenarioDice {
public:
    ScenarioDice(const Device& device, std::uint32_t seed) : device_(device), random_(seed) {}

    Launch single() {
        Launch launch = any_launch();
        launch.grid = Dim3{static_cast<std::uint32_t>(between(8, 15 * device_.sm_count))};
        return launch;
    }

    Launch clustered() {
        Launch launch = any_launch();
        const int cluster = std::min(one_of({2, 2, 4, 8}), device_.arch.max_cluster);
        launch.cluster = {static_cast<std::uint32_t>(cluster)};
        launch.grid = Dim3{static_cast<std::uint32_t>(cluster * between(2, 9 * device_.sm_count / cluster))};
        return launch;
    }

    std::vector<Launch> mix() {
        const std::array priorities{0, one_of({0, 0, 0, 0, -2, -5}), one_of({0, 0, -2, -5}),
                                    one_of({0, 0, -2, -5})};
        const bool shared_carveout = between(0, 1) == 1;
        std::vector<Launch> launches(static_cast<size_t>(between(2, 5)));
        for (size_t i = 0; i < launches.size(); ++i) {
            Launch& launch = launches[i];
            launch = any_launch();
            launch.name = fmt::format("k{}", i);
            const int largest = one_of({1, 2, 3, 9}) * device_.sm_count / 2;
            launch.grid = Dim3{static_cast<std::uint32_t>(between(8, largest))};
            launch.stream = i < 2 ? static_cast<int>(i) : between(0, 3);
            launch.priority = priorities.at(static_cast<size_t>(launch.stream));
            // Far enough apart for the host to keep the times.
            launch.at_us = i == 0 ? 0 : launches[i - 1].at_us + between(35, 90);
            launch.block.carveout = shared_carveout ? std::optional(100) : std::nullopt;
        }
        return launches;
    }

private:
    // The standard's distributions differ between libraries; its engines do not.
    int between(int least, int most) {
        return least + static_cast<int>(random_() % static_cast<unsigned>(std::max(most - least, 0) + 1));
    }

    int one_of(std::initializer_list<int> values) {
        return values.begin()[between(0, static_cast<int>(values.size()) - 1)];
    }

    Launch any_launch() {
        Launch launch{.name = "k0"};
        do {
            launch.block.threads = {
                static_cast<std::uint32_t>(one_of({64, 128, 192, 256, 384, 512, 768, 1024}))};
            launch.block.regs = one_of({32, 32, 40, 64, 96, 128});
            launch.block.smem_bytes = one_of({0, 0, 4096, 16384, 40000, 90000});
        } while (predicted_occupancy(device_.arch, launch.block).blocks_per_sm == 0);
        launch.duration_us = between(40, 260);
        launch.jitter_us = one_of({0, 0, 30, 120});
        return launch;
    }

    const Device& device_;
    std::mt19937 random_;
};

} // namespace

std::vector<Scenario> random_scenarios(const Device& device, int count, std::uint32_t seed) {
    ScenarioDice dice(device, seed);
    std::vector<Scenario> scenarios;
    for (int i = 0; i < count; ++i) {
        Scenario& scenario = scenarios.emplace_back(Scenario{.device = device.id});
        const int place_in_round = i % 13;
        if (place_in_round % 4 == 1) {
            scenario.title = fmt::format("single{}", i);
            scenario.launches = {dice.single()};
        } else if (place_in_round == 3 && device.arch.max_cluster > 1) {
            scenario.title = fmt::format("clustered{}", i);
            scenario.launches = {dice.clustered()};
        } else {
            scenario.title = fmt::format("mix{}", i);
            scenario.launches = dice.mix();
        }
    }
    return scenarios;
}

ValidatedCase validate_case(const Scenario& scenario, const Device& device, Runner& gpu,
                            const RunOptions& options, int runs, const Progress& progress) {
    ValidatedCase result{.scenario = scenario,
                         .predicted = launch_times(simulate(scenario, device, progress)),
                         .error = INFINITY};
    for (int run = 0; run < runs; ++run) {
        const Trace trace = gpu.run(scenario, options, progress);
        const std::vector<TimeRange> times = launch_times(trace);
        result.error = std::min(result.error, schedule_error(result.predicted, times));
        for (const auto& earlier : result.runs) {
            result.spread = std::max(result.spread, schedule_error(times, earlier));
        }
        result.runs.push_back(times);
        result.smem_configs.clear();
        for (const LaunchTrace& launch : trace.launches) {
            result.smem_configs.push_back(launch.shape->smem_config.value_or(0));
        }
    }
    return result;
}

} // namespace smscope
