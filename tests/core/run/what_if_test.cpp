#include "core/device/catalogue.h"
#include "core/run/replay.h"
#include "core/run/simulate/simulate.h"
#include "core/scenario/knobs.h"
#include "core/scenario/scenario_file.h"
#include "tests/support/error_message.h"
#include "tests/support/recordings.h"

namespace smscope::test {
namespace {

/// A launch as a profiler gives it: a span and a shape, and no blocks.
LaunchTrace profiled_launch(const char* name, std::int64_t stream, Ticks issued, TimeRange time) {
    LaunchTrace launch{.name = name,
                       .source = Source::estimated,
                       .stream = stream,
                       .issued = issued,
                       .time = time,
                       .grid = Dim3{4 * 1056},
                       .shape = BlockShape{.regs = 32},
                       .detail = BlockDetail::on_demand};
    launch.tags.op = fmt::format("aten::{}", name);
    return launch;
}

Trace small_profile() {
    return {.devices = {find_device("h200")},
            .launches = {profiled_launch("before", 7, -5'000, {0, 100'000}),
                         profiled_launch("turned", 7, 1'000, {102'000, 202'000}),
                         profiled_launch("beside", 20, 110'000, {115'000, 190'000}),
                         profiled_launch("queued", 7, 120'000, {204'000, 304'000}),
                         profiled_launch("much later", 7, 900'000, {905'000, 1'005'000})},
            .spans = {{.name = "step", .time = {0, 1'005'000}}}};
}

Trace with_knob(const Trace& measured, size_t launch, const char* key, const char* value) {
    Scenario changed = scenario_of(measured);
    set_knob(changed, launch, key, value);
    return replay(measured, changed, replayed_device(measured));
}

Trace without_its_scenario(Trace trace) {
    trace.scenario.reset();
    return trace;
}

TEST(RecordedLaunches, HaveNoCodeEvenAfterSavingAndReopening) {
    const Scenario scenario = scenario_of(small_profile());
    const Scenario reopened = parse_scenario(dump_json(scenario_to_json(scenario)), "saved.json");
    EXPECT_TRUE(reopened == scenario);
    EXPECT_TRUE(std::ranges::all_of(reopened.launches, is_recorded));
    EXPECT_THAT(error_message([&] { check_has_code(reopened); }), mentions("'before'", "no code to run"));
}

TEST(RecordedLaunches, KeepTheirSpanInTheSimulator) {
    for (const std::uint32_t blocks : {1U, 132U, 1056U, 1057U, 5000U, 60'000U}) {
        Trace profile{.devices = {find_device("h200")},
                      .launches = {profiled_launch("k", 0, 0, {0, 400'000})}};
        profile.launches[0].grid = Dim3{blocks};
        const auto simulated_ns = static_cast<double>(time_of(simulate(scenario_of(profile))).length());
        EXPECT_NEAR(simulated_ns, 400'000, 4'000) << blocks << " blocks";
    }
}

TEST(WhatIf, ChangesOnlyTheTurnedLaunchAndWhatWaitsForIt) {
    const Trace measured = small_profile();
    const Trace result = with_knob(measured, 1, "smem", "50K"); // Four blocks fit in place of eight.
    for (const size_t untouched : {0U, 2U, 4U}) {
        LaunchTrace launch = result.launches[untouched];
        launch.shared_seats = {}; // Its room follows its neighbour's shape.
        EXPECT_TRUE(launch == measured.launches[untouched]) << untouched;
    }
    EXPECT_TRUE(result.spans == measured.spans);

    const LaunchTrace& turned = result.launches[1];
    EXPECT_EQ(turned.time.start, 102'000);
    EXPECT_NEAR(static_cast<double>(turned.time.length()), 200'000, 4'000);
    EXPECT_EQ(turned.shape->smem_bytes, 50 * 1024);
    EXPECT_EQ(turned.stream, 7);
    EXPECT_EQ(turned.tags.op, "aten::turned");

    LaunchTrace queued = measured.launches[3];
    shift_launch(queued, turned.time.end - measured.launches[1].time.end);
    EXPECT_TRUE(result.launches[3] == queued);
    EXPECT_THAT(sentences(result.notes), testing::Contains(mentions("what-if")));
}

TEST(WhatIf, AShorterLaunchLetsOnlyQueuedOnesStartSooner) {
    const Trace measured = small_profile();
    const Trace result = with_knob(measured, 1, "grid", "2112");
    EXPECT_NEAR(static_cast<double>(result.launches[1].time.length()), 50'000, 1'500);
    EXPECT_EQ(result.launches[3].time.start, result.launches[1].time.end + 2'000);
    EXPECT_EQ(result.launches[4].time, measured.launches[4].time);
}

TEST(WhatIf, AKnobThatLeavesTheScheduleAloneMovesNothing) {
    const Trace measured = small_profile();
    const Trace result = with_knob(measured, 1, "regs", "30");
    EXPECT_EQ(result.launches[1].shape->regs, 30);
    EXPECT_EQ(launch_times(result), launch_times(measured));
}

TEST(WhatIf, ALaunchInANewStreamNoLongerWaitsForItsOldOne) {
    const Trace result = with_knob(small_profile(), 3, "stream", "5");
    EXPECT_GT(result.launches[3].stream, 20);
    EXPECT_EQ(result.launches[3].time, (TimeRange{122'000, 222'000}));
}

TEST(WhatIf, KnobsThatAreBackWhereTheyWereGiveTheTraceItself) {
    const Trace measured = small_profile();
    EXPECT_TRUE(replay(measured, scenario_of(measured), replayed_device(measured)) == measured);
}

TEST(WhatIf, ATurnedLaunchIsNoMeasurementEvenIfItDoesNotMove) {
    const Trace measured = without_its_scenario(simulate(default_scenario()));
    const Trace result = with_knob(measured, 0, "stream", "5");
    EXPECT_EQ(launch_times(result), launch_times(measured));
    EXPECT_EQ(source_of(result), Source::estimated);
}

TEST(WhatIf, RecordedLaunchesThatSharedTheGpuAreScheduledTogether) {
    const Trace measured = without_its_scenario(simulate(parse_scenario(
        R"({"launches": [{"grid": 5280}, {"grid": 132, "stream": 1, "at_us": 10}, {"grid": 9, "at_us": 900}]})",
        "s")));
    const Trace result = with_knob(measured, 1, "priority", "-1");
    EXPECT_GT(measured.launches[1].time.start, 200'000);
    EXPECT_LT(result.launches[1].time.start, 60'000);
    EXPECT_TRUE(result.launches[2] == measured.launches[2]);
}

TEST(WhatIf, OnAnotherDeviceLaunchesKeepTheirStreamsTagsAndOrder) {
    const Trace measured = small_profile();
    const Trace result = replay(measured, scenario_of(measured), find_device("a100"));
    const auto identity = [](const LaunchTrace& launch) {
        return std::tie(launch.name, launch.stream, launch.tags);
    };
    EXPECT_TRUE(std::ranges::equal(result.launches, measured.launches, {}, identity, identity));
    EXPECT_GT(result.launches[0].time.length(), measured.launches[0].time.length());
}

TEST(WhatIf, LeavesTheOtherKernelsOfARealRecordingTheirFigures) {
    const Trace measured = open_trace({"tests/data/h200/pytorch_matmul.smtrace"}, {});
    const size_t turned = measured.launches.size() - 1;
    const Trace result = with_knob(measured, turned, "grid", "8");
    ASSERT_GT(turned, 0U);
    for (size_t index = 0; index < turned; ++index) {
        EXPECT_TRUE(result.launches[index] == measured.launches[index]) << index;
    }
    EXPECT_EQ(result.launches[turned].source, Source::estimated);
}

TEST(SimulatorLimits, AScheduleTooLongForATraceIsRefused) {
    // One block at a time, of an hour each, for more than 73 years.
    const Scenario scenario{
        .sm_count = 1,
        .launches = {{.grid = Dim3{650'000}, .block = {.smem_bytes = 200'000}, .duration_us = 3600e6}}};
    EXPECT_THAT(error_message([&] { simulate(scenario); }), mentions("73 years", "fewer or shorter blocks"));
}

} // namespace
} // namespace smscope::test
