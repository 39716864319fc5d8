#include "core/trace/clock_alignment.h"
#include "core/trace/line_region.h"
#include "tests/support/read_table.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <random>

namespace smscope {
namespace {

using PairsBySm = std::vector<std::vector<ClockPair>>;

/// %globaltimer counts from 1970, so its values do not fit a double.
constexpr std::int64_t timer_epoch_ns = 1'790'000'000'000'000'000;

struct ClockRate {
    double from_ns;
    double mhz;
};

/// A GPU whose SMs run blocks back to back, and whose true times are known.
struct SyntheticGpu {
    std::vector<ClockRate> rates;
    double length_ns = 2e6;
    double block_ns = 20e3;
    int slots = 4;
    std::int64_t timer_step_ns = 1000;
    int sms = 16;

    [[nodiscard]] double cycles_at(double ns) const {
        double cycles = 0;
        for (size_t i = 0; i < rates.size(); ++i) {
            const double until = i + 1 < rates.size() ? std::min(ns, rates[i + 1].from_ns) : ns;
            cycles += std::max(0.0, until - rates[i].from_ns) * rates[i].mhz / 1000;
        }
        return cycles;
    }
};

struct Readings {
    PairsBySm pairs;
    std::vector<std::vector<double>> true_ns;
};

Readings read_clocks(const SyntheticGpu& gpu, unsigned seed) {
    std::mt19937 random(seed);
    const auto uniform = [&](double most) { return most * static_cast<double>(random()) / 0x1p32; };
    Readings readings;
    for (int sm = 0; sm < gpu.sms; ++sm) {
        auto& pairs = readings.pairs.emplace_back();
        auto& true_ns = readings.true_ns.emplace_back();
        const std::int64_t base = 38'000'000'000 + std::llround(uniform(5e7));
        const auto read = [&](double ns) {
            const auto steps = static_cast<std::int64_t>(ns + uniform(15)) / gpu.timer_step_ns;
            pairs.push_back(
                {base + std::llround(gpu.cycles_at(ns)), timer_epoch_ns + steps * gpu.timer_step_ns});
            true_ns.push_back(ns);
        };
        for (int slot = 0; slot < gpu.slots; ++slot) {
            for (double now = uniform(1000); now < gpu.length_ns; now += 200) {
                read(now);
                now += gpu.block_ns * (0.75 + uniform(0.5));
                read(now);
            }
        }
    }
    return readings;
}

double worst_miss_ns(const Readings& readings, std::int64_t timer_step_ns) {
    const ClockAlignment alignment(readings.pairs, timer_step_ns);
    double worst = 0;
    for (size_t sm = 0; sm < readings.pairs.size(); ++sm) {
        for (size_t i = 0; i < readings.pairs[sm].size(); ++i) {
            const std::int64_t ns = alignment.to_ns(sm, readings.pairs[sm][i].clock) - timer_epoch_ns;
            worst = std::max(worst, std::abs(static_cast<double>(ns) - readings.true_ns[sm][i]));
        }
    }
    return worst;
}

double worst_miss_ns(const SyntheticGpu& gpu) {
    double worst = 0;
    for (unsigned seed = 1; seed <= 3; ++seed) {
        worst = std::max(worst, worst_miss_ns(read_clocks(gpu, seed), gpu.timer_step_ns));
    }
    return worst;
}

PairsBySm recorded_pairs(const std::filesystem::path& path) {
    PairsBySm pairs(132);
    for (const auto& row : test::read_table(path.string())) {
        auto& of_sm = pairs.at(std::stoul(row.at("sm")));
        of_sm.push_back({std::stoll(row.at("start_clock")), std::stoll(row.at("start_ns"))});
        of_sm.push_back({std::stoll(row.at("end_clock")), std::stoll(row.at("end_ns"))});
    }
    return pairs;
}

TEST(ClockAlignment, StaysWithin100NsOfTheTimerOnEveryRecording) {
    int recordings = 0;
    std::int64_t worst_of_all = 0;
    for (const auto& entry : std::filesystem::directory_iterator("tests/data/h200/blocks")) {
        const PairsBySm pairs = recorded_pairs(entry.path());
        const ClockAlignment alignment(pairs, 32);
        std::int64_t worst = 0;
        for (size_t sm = 0; sm < pairs.size(); ++sm) {
            for (const ClockPair& pair : pairs[sm]) {
                worst = std::max(worst, std::abs(alignment.to_ns(sm, pair.clock) - pair.ns));
            }
        }
        EXPECT_LE(worst, 100) << entry.path();
        EXPECT_NEAR(alignment.clock_mhz(), 1980, 10) << entry.path();
        worst_of_all = std::max(worst_of_all, worst);
        ++recordings;
    }
    EXPECT_EQ(recordings, 134);
    fmt::print("Worst distance from %globaltimer: {} ns\n", worst_of_all);
}

TEST(ClockAlignment, RecoversTrueTimesFromAMicrosecondTimerAcrossAChangeOfClock) {
    double worst = 0;
    for (const auto& [before, after] :
         {std::pair{345, 1980}, {1980, 345}, {1980, 1755}, {1410, 1980}, {1980, 1965}}) {
        for (const std::int64_t step : {1000, 1024}) {
            const double miss =
                worst_miss_ns({.rates = {{0, 1.0 * before}, {0.83e6, 1.0 * after}}, .timer_step_ns = step});
            EXPECT_LE(miss, 200) << before << " to " << after << " MHz, step " << step;
            worst = std::max(worst, miss);
        }
    }
    fmt::print("Worst miss of the true time: {:.0f} ns\n", worst);
}

TEST(ClockAlignment, FindsAChangeOfClockThatNoSingleSmHasEnoughReadingsToShow) {
    double worst = 0;
    for (const auto& [before, after] : {std::pair{345, 1980}, {1980, 345}, {1980, 1755}, {1980, 1965}}) {
        worst = std::max(worst, worst_miss_ns({.rates = {{0, 1.0 * before}, {83e3, 1.0 * after}},
                                               .length_ns = 200e3,
                                               .block_ns = 50e3,
                                               .slots = 8,
                                               .sms = 132}));
    }
    fmt::print("Worst miss of the true time, with about 35 blocks an SM: {:.0f} ns\n", worst);
    EXPECT_LE(worst, 200);
}

TEST(ClockAlignment, AnSmWithAClockOfItsOwnKeepsIt) {
    Readings readings = read_clocks({.rates = {{0, 1980}}}, 1);
    const Readings slower = read_clocks({.rates = {{0, 1975}}, .sms = 1}, 2);
    readings.pairs[3] = slower.pairs[0];
    readings.true_ns[3] = slower.true_ns[0];
    EXPECT_LE(worst_miss_ns(readings, 1000), 200);
}

TEST(ClockAlignment, FollowsAClockThatRampsUpInSteps) {
    EXPECT_LE(worst_miss_ns({.rates = {{0, 345}, {0.4e6, 810}, {0.8e6, 1410}, {1.2e6, 1755}, {1.6e6, 1980}}}),
              200);
}

TEST(ClockAlignment, FollowsAChangeOfClockInALargeGridWithAFineTimer) {
    EXPECT_LE(worst_miss_ns({.rates = {{0, 1980}, {0.3e6, 1410}},
                             .length_ns = 1e6,
                             .block_ns = 1000,
                             .slots = 8,
                             .timer_step_ns = 32,
                             .sms = 4}),
              100);
}

TEST(ClockAlignment, PassesOverAWarpThatWasHeldUpBetweenItsTwoReadings) {
    Readings readings = read_clocks({.rates = {{0, 1980}}, .timer_step_ns = 32}, 1);
    for (auto& pairs : readings.pairs) {
        pairs[pairs.size() / 8].ns += 640;
    }
    EXPECT_LE(worst_miss_ns(readings, 32), 100);
}

TEST(ClockAlignment, KeepsTheOrderOfEventsWhateverTheTimerSays) {
    std::mt19937 random(7);
    std::vector<ClockPair> pairs;
    for (std::int64_t clock = 0; clock < 200'000; clock += 1000) {
        pairs.push_back({clock, clock / 2 + static_cast<std::int64_t>(random() % 3000)});
    }
    const ClockAlignment alignment({pairs}, 32);
    for (std::int64_t clock = -1000; clock < 201'000; clock += 100) {
        ASSERT_LE(alignment.to_ns(0, clock), alignment.to_ns(0, clock + 100));
    }
}

TEST(ClockAlignment, GivesABlockShorterThanATimerStepTheRateOfOtherSms) {
    const ClockAlignment alignment({{{0, 0}, {200'000, 100'000}}, {}, {{5'000'000, 3000}, {5'000'600, 3000}}},
                                   1000);
    EXPECT_NEAR(static_cast<double>(alignment.to_ns(2, 5'000'600) - alignment.to_ns(2, 5'000'000)), 300, 5);
}

TEST(ClockAlignment, DoesNotGuessTheClockFromOneInstant) {
    const ClockAlignment alignment({{{777, 64}}}, 32);
    EXPECT_EQ(alignment.clock_mhz(), 0);
    EXPECT_NEAR(static_cast<double>(alignment.to_ns(0, 777)), 80, 16);
}

TEST(TimerStep, IsInferredFromTheReadings) {
    EXPECT_EQ(infer_timer_step(recorded_pairs("tests/data/h200/blocks/tail.csv.gz")), 32);
    EXPECT_EQ(infer_timer_step(read_clocks({.rates = {{0, 1410}}}, 1).pairs), 1000);
}

TEST(LineRegion, AdmitsOnlyPointsThatSomeLineStillReaches) {
    LineRegion region(1, 0, 10);
    region.add(10, 20);
    EXPECT_TRUE(region.admits(20, 43.5));
    EXPECT_FALSE(region.admits(20, 44.5));
    EXPECT_NEAR(region.centre().slope, 2, 1e-9);
    EXPECT_NEAR(region.with_slope(2.1, {}).offset, -0.5, 1e-9);
}

} // namespace
} // namespace smscope
