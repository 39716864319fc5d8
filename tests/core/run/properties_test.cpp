#include "core/occupancy/smem_config.h"
#include "core/run/replay.h"
#include "core/run/simulate/event_queue.h"
#include "core/run/simulate/simulate.h"
#include "core/scenario/resolve_launch.h"
#include "tests/support/error_message.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <set>

namespace smscope {
namespace {

int drawn_from(int least, int most) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

/// Up to six launches that fit, crowded onto a few SMs.
Scenario drawn_scenario() {
    constexpr std::array devices{"h200",   "a100",   "t4",     "rtx5090",  "c2050",
                                 "gtx280", "hd7970", "mi300x", "rx7900xtx"};
    Scenario scenario{.device = devices.at(static_cast<size_t>(drawn_from(0, devices.size() - 1))),
                      .sm_count = drawn_from(1, 20)};
    const Device device = device_of(scenario);
    const bool cu_mode = device.arch.has_wgp && drawn_from(0, 1) == 1;
    for (int left = drawn_from(1, 6); left > 0; --left) {
        const auto cluster = static_cast<std::uint32_t>(
            std::min({1 << drawn_from(0, 2), device.arch.max_cluster, device.sm_count}));
        Launch launch{
            .name = fmt::format("k{}", left),
            .grid = Dim3{cluster * static_cast<std::uint32_t>(drawn_from(1, 30)),
                         static_cast<std::uint32_t>(drawn_from(1, 3))},
            .block = {.threads = {static_cast<std::uint32_t>(drawn_from(1, 512))},
                      .regs = drawn_from(8, 63),
                      .smem_bytes = drawn_from(0, device.arch.max_smem_per_block) >> drawn_from(0, 8),
                      .barriers = drawn_from(0, 8),
                      .sgprs = drawn_from(0, 100),
                      .cu_mode = cu_mode},
            .cluster = {cluster},
            .duration_us = 1.0 * drawn_from(0, 40),
            .jitter_us = 1.0 * drawn_from(0, 20),
            .stream = drawn_from(0, 3),
            .priority = drawn_from(-2, 0),
            .at_us = 1.0 * drawn_from(0, 50)};
        if (drawn_from(0, 2) == 0) {
            launch.block.carveout = drawn_from(0, 100);
        }
        if (why_launch_does_not_fit(launch, device).empty()) {
            scenario.launches.push_back(launch);
        }
    }
    RC_PRE(!scenario.launches.empty());
    return scenario;
}

/// Adds up, by brute force, what is resident on the block's SM as it starts.
void assert_room_at_start(const Trace& trace, const std::vector<Occupancy>& fits, const Block& started) {
    std::array<int, all_resources.size()> held{};
    for (size_t i = 0; i < fits.size(); ++i) {
        const auto resident =
            static_cast<int>(std::ranges::count_if(trace.launches[i].blocks, [&](const Block& block) {
                return block.sm == started.sm && block.start <= started.start && started.start < block.end;
            }));
        RC_ASSERT(resident <= fits[i].blocks_per_sm);
        for (size_t resource = 0; resource < held.size(); ++resource) {
            held[resource] += resident * fits[i].uses[resource].granted;
        }
    }
    for (size_t resource = 0; resource < held.size(); ++resource) {
        int pool = 0;
        for (const Occupancy& fit : fits) {
            pool = std::max(pool, fit.uses[resource].pool);
        }
        RC_ASSERT(pool == 0 || held[resource] <= pool);
    }
}

TEST(SimulatorProperties, NoSmIsEverOverfilled) {
    EXPECT_TRUE(rc::check([] {
        const Trace trace = simulate(drawn_scenario());
        const Architecture& arch = trace.devices[0].arch;
        std::vector<Occupancy> fits;
        for (const LaunchTrace& launch : trace.launches) {
            // A block may join an SM that another launch has configured with more than it would get itself.
            BlockShape shape = *launch.shape;
            shape.smem_config = trace.launches.size() > 1 ? arch.max_smem() : shape.smem_config;
            fits.push_back(occupancy(arch, shape));
        }
        for (const LaunchTrace& launch : trace.launches) {
            for (const Block& block : launch.blocks) {
                RC_ASSERT(block.sm < trace.devices[0].sm_count);
                assert_room_at_start(trace, fits, block);
            }
        }
    }));
}

TEST(SimulatorProperties, EachBlockRunsOnceForItsOwnDuration) {
    EXPECT_TRUE(rc::check([] {
        const Scenario scenario = drawn_scenario();
        const Trace trace = simulate(scenario);
        for (size_t i = 0; i < scenario.launches.size(); ++i) {
            std::vector<int> runs(static_cast<size_t>(scenario.launches[i].grid->count()));
            for (const Block& block : trace.launches[i].blocks) {
                ++runs.at(block.index);
                const double expected = spin_duration_ns(scenario.launches[i], block.index) +
                                        trace.devices[0].scheduling.block_overhead_ns;
                RC_ASSERT(std::abs(static_cast<double>(block.end - block.start) - expected) <= 1);
            }
            RC_ASSERT(std::ranges::count(runs, 1) == std::ssize(runs));
        }
    }));
}

TEST(SimulatorProperties, AStreamKeepsItsOrderAndNothingStartsBeforeItIsIssued) {
    EXPECT_TRUE(rc::check([] {
        std::map<std::int64_t, Ticks> stream_ends;
        for (const LaunchTrace& launch : simulate(drawn_scenario()).launches) {
            RC_ASSERT(launch.time.start >= launch.issued.value());
            RC_ASSERT(launch.time.start >= std::exchange(stream_ends[launch.stream], launch.time.end));
        }
    }));
}

TEST(SimulatorProperties, TheSameScenarioGivesTheSameTrace) {
    EXPECT_TRUE(rc::check([] {
        const Scenario scenario = drawn_scenario();
        const bool same = simulate(scenario) == simulate(scenario);
        RC_ASSERT(same);
    }));
}

TEST(SimulatorProperties, EventsComeOutEarliestFirst) {
    struct Event {
        double time;
    };
    EXPECT_TRUE(rc::check([](const std::vector<std::uint16_t>& times) {
        EventQueue<Event> queue;
        std::multiset<int> expected;
        const auto pop = [&] {
            RC_ASSERT(queue.top().time == *expected.begin() / 4.0);
            expected.erase(expected.begin());
            queue.pop();
        };
        for (const int time : times) {
            queue.push({time / 4.0});
            expected.insert(time);
            if (time % 3 == 0) {
                pop();
            }
        }
        while (!queue.empty()) {
            pop();
        }
        RC_ASSERT(expected.empty());
    }));
}

TEST(SimulatorLimits, AScenarioPastTheLimitIsRefusedBeforeAnyWork) {
    static_assert(max_scenario_blocks >= 100'000'000);
    const Launch half{.grid = Dim3{max_scenario_blocks / 2 + 1}};
    const Launch absurd{.grid = Dim3{INT32_MAX, 65535, 65535}};
    const Progress no_work{
        .on_step = [](double, std::string_view) { ADD_FAILURE() << "It began to simulate."; }};
    for (const auto& launches : {std::vector{half, half}, std::vector{absurd, absurd}}) {
        EXPECT_THAT(test::error_message([&] { simulate({.launches = launches}, no_work); }),
                    test::mentions("over the limit of 200,000,000", "smaller grid"));
    }
}

TEST(SimulatorLimits, TenThousandLaunchesAllRun) {
    Scenario scenario{.device = "toy"};
    for (int i = 0; i < 10'000; ++i) {
        scenario.launches.push_back({.grid = Dim3{3}, .duration_us = 2, .stream = i % 100});
    }
    EXPECT_EQ(stored_block_count(simulate(scenario)), 30'000);
}

TEST(SimulatorLimits, ALongRunCanBeCancelled) {
    int checks = 0;
    const Progress progress{[&] { return ++checks > 1; }};
    EXPECT_EQ(test::error_message([&] { simulate({.launches = {{.grid = Dim3{1'000'000}}}}, progress); }),
              "Cancelled.");
}

TEST(Replay, HoldsDurationsFixedAndSaysSo) {
    const Trace measured = simulate({.device = "toy", .launches = {{.grid = Dim3{64}, .jitter_us = 30}}});
    Scenario changed = scenario_of(measured);
    changed.launches[0].block.smem_bytes = 100'000;
    const Trace replayed = replay(measured, changed, measured.devices[0]);
    EXPECT_EQ(source_of(replayed), Source::estimated);
    EXPECT_THAT(test::sentences(replayed.notes).at(0), test::mentions("durations", "held fixed"));
    EXPECT_GT(time_of(replayed).length(), 3 * time_of(measured).length());
    for (size_t i = 0; i < 64; ++i) {
        const Block& before = measured.launches[0].blocks[i];
        const Block& after = replayed.launches[0].blocks[i];
        EXPECT_EQ(after.end - after.start, before.end - before.start);
    }
}

} // namespace
} // namespace smscope
