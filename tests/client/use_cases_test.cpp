#include "core/base/file.h"
#include "core/client/devices.h"
#include "core/client/sweep.h"
#include "core/client/validate.h"
#include "core/client/what_if.h"
#include "core/trace/trace_file.h"
#include "tests/client/simulated_agent.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_directory.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace smscope::test {
namespace {

class ThroughTheAgent : public testing::Test {
protected:
    [[nodiscard]] std::vector<PointStatus> statuses() const {
        std::vector<PointStatus> found;
        std::ranges::transform(sweep.points, std::back_inserter(found), &SweepPoint::status);
        return found;
    }

    GpuRunner runner{via_simulated_agent};
    AgentLink link{via_simulated_agent};
    Sweep sweep = plan_sweep({parse_sweep_axis("smem=100K,1K,60K")});
    ScratchDirectory folder;
};

TEST_F(ThroughTheAgent, TheGpusAreListed) {
    EXPECT_THAT(devices_of(via_simulated_agent).inventory.gpus.at(0).name, mentions("Simulated"));
}

TEST_F(ThroughTheAgent, ALaunchsDetailArrivesAndItsWarpsComeBackLabelled) {
    Scenario scenario = default_scenario();
    scenario.launches[0].grid = Dim3{3};
    EXPECT_TRUE(runner.run(scenario, {}, {}).launches.at(0).inside->empty());
    scenario.launches[0].detail = LaunchDetail::warps;
    const LaunchTrace launch = runner.run(scenario, {}, {}).launches.at(0);
    EXPECT_EQ(launch.inside->warps.size(), 3U * 8);
    EXPECT_EQ(launch.source, Source::simulated);
}

TEST_F(ThroughTheAgent, ARunAfterATimeOutOrABadLaunchWorks) {
    Scenario scenario = default_scenario();
    scenario.launches[0].duration_us = 2e6;
    EXPECT_THAT(error_message([&] { runner.run(scenario, {.timeout_s = 0.05}, {}); }),
                mentions("0.05 s", "--timeout"));
    scenario.launches[0].block.threads = {2000};
    EXPECT_THAT(error_message([&] { runner.run(scenario, {}, {}); }), mentions("1,024"));
    EXPECT_THAT(error_message([&] { runner.run(default_scenario(), {.timeout_s = NAN}, {}); }),
                mentions("time-out", "nan"));
    const Trace trace = runner.run(default_scenario(), {}, {});
    EXPECT_EQ(trace.launches.at(0).blocks.size(), 1024U);
    EXPECT_EQ(source_of(trace), Source::simulated);
}

TEST_F(ThroughTheAgent, ARunCanBeReplayedOnFewerSms) {
    const Trace trace = runner.run(default_scenario(), {}, {});
    const WhatIf halved{.turn_knobs = [](Scenario& scenario) { scenario.sm_count = 66; },
                        .sets_sm_count = true};
    const Trace replayed = replay_what_if(trace, halved);
    EXPECT_EQ(replayed.devices.at(0).sm_count, 66);
    const auto length = [](const Trace& one) { return static_cast<double>(time_of(one).length()); };
    EXPECT_NEAR(length(replayed) / length(trace), 2, 0.1);
}

TEST_F(ThroughTheAgent, ASweepFindsTheBestPointAndKeepsEachTrace) {
    const SweepTrouble trouble =
        sweep_scenario(sweep, {.base = default_scenario(), .keep_folder = folder / "new/kept"}, runner);
    EXPECT_FALSE(trouble.stopped_by || trouble.not_kept);
    EXPECT_TRUE(sweep.points.at(1).best);
    EXPECT_EQ(stored_block_count(load_trace(folder / "new/kept/smem=60K.smtrace")), 1024);
}

TEST_F(ThroughTheAgent, ATraceThatCannotBeKeptCostsNoPoint) {
    std::filesystem::create_directory(folder / "smem=1K.smtrace");
    const SweepTrouble trouble =
        sweep_scenario(sweep, {.base = default_scenario(), .keep_folder = folder.path()}, runner);
    EXPECT_THAT(statuses(), testing::Each(PointStatus::ok));
    EXPECT_THAT(trouble.not_kept.value().what(), mentions("lacks 1 trace", "smem=1K.smtrace"));
    EXPECT_TRUE(std::filesystem::exists(folder / "smem=60K.smtrace"));
}

TEST_F(ThroughTheAgent, ACancelledSweepReturnsThePointsThatRan) {
    const Progress progress{.is_cancelled = [&] { return sweep.points[0].status != PointStatus::not_run; }};
    const SweepTrouble trouble = sweep_scenario(sweep, {.base = default_scenario()}, runner, progress);
    EXPECT_EQ(trouble.stopped_by.value().kind(), ErrorKind::cancelled);
    EXPECT_THAT(statuses(),
                testing::ElementsAre(PointStatus::ok, PointStatus::not_run, PointStatus::not_run));
}

TEST_F(ThroughTheAgent, AProgramIsRecordedWithItsOutputAndStatus) {
    std::string output;
    const ProgramIo io{.on_output = [&](int /*stream*/, std::string_view bytes) { output += bytes; }};
    const RecordedProgram recorded = record(link, {.command = launch_then("echo done; exit 7")}, io);
    EXPECT_EQ(output, "done\n");
    EXPECT_EQ(recorded.exit_status, 7);
    EXPECT_EQ(stored_block_count(recorded.trace), 3);
}

TEST_F(ThroughTheAgent, AProgramIsSweptOnTheGpuAskedForEvenIfThatIsTheFirst) {
    std::string output;
    const ProgramSweep request{
        .command = launch_then("echo {smem} on $CUDA_VISIBLE_DEVICES"),
        .gpu = 0,
        .repeats = 1,
        .io = {.on_output = [&](int /*stream*/, std::string_view bytes) { output += bytes; }}};
    EXPECT_FALSE(sweep_program(sweep, request, link).stopped_by);
    EXPECT_EQ(output, "100K on 0\n1K on 0\n60K on 0\n");
    EXPECT_THAT(statuses(), testing::Each(PointStatus::ok));
}

TEST_F(ThroughTheAgent, TheSimulatorIsValidated) {
    const Validation validation = validate_simulator(runner, {.scenarios = 3, .runs = 2, .seed = 1});
    ASSERT_EQ(validation.cases.size(), 3U);
    EXPECT_EQ(validation.cases[0].runs.size(), 2U);
    EXPECT_TRUE(validation.misses().empty());
}

} // namespace
} // namespace smscope::test
