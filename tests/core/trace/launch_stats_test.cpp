#include "core/device/catalogue.h"
#include "core/trace/launch_stats.h"

#include <gtest/gtest.h>

namespace smscope {
namespace {

Trace toy_trace_of(std::vector<Block> blocks, std::optional<BlockShape> shape) {
    Trace trace{.devices = {find_device("toy")}, .launches = {{.shape = shape, .blocks = std::move(blocks)}}};
    normalize_times(trace);
    return trace;
}

TEST(LaunchStats, OneBlockOverAWaveHalvesOccupancyOverElapsedTimeOnly) {
    std::vector<Block> blocks{{100, 200, 8, 0}};
    for (std::uint32_t i = 0; i < 8; ++i) {
        blocks.push_back({0, 100, i, static_cast<std::uint16_t>(i % 4)});
    }
    const Trace trace = toy_trace_of(blocks, BlockShape{.threads = {1024}});
    const LaunchStats stats = launch_stats(trace, trace.launches[0]);
    EXPECT_EQ(stats.blocks, 9);
    EXPECT_EQ(stats.sms_used, 4);
    EXPECT_EQ(stats.peak_blocks_per_sm, 2) << "a block that starts as another ends does not overlap it";
    EXPECT_EQ(stats.waves, 9.0 / 8);
    EXPECT_EQ(stats.achieved_occupancy, 4.5 / 8);
    EXPECT_EQ(stats.active_occupancy, 4.5 / 5);
}

TEST(LaunchStats, AnUnknownShapeLeavesOutWhatDependsOnIt) {
    const Trace trace = toy_trace_of({{0, 100, 0, 3}, {10, 20, 1, 3}, {150, 160, 2, 3}}, std::nullopt);
    const LaunchStats stats = launch_stats(trace, trace.launches[0]);
    EXPECT_EQ(stats.sm_busy_time, 110);
    EXPECT_EQ(stats.sms_used, 1);
    EXPECT_FALSE(stats.theory || stats.waves || stats.achieved_occupancy || stats.active_occupancy);
}

TEST(TraceTimes, CountFromTheFirstBlocksStart) {
    Trace trace{
        .launches = {{.issued = 400, .blocks = {{700, 900}, {500, 600}}, .waits = {{.time = {400, 500}}}}},
        .spans = {{.time = {100, 200}}}};
    normalize_times(trace);
    EXPECT_EQ(time_of(trace), (TimeRange{0, 400}));
    EXPECT_EQ(trace.launches[0].issued, -100);
    EXPECT_EQ(trace.launches[0].waits[0].time, (TimeRange{-100, 0}));
    EXPECT_EQ(trace.spans[0].time, (TimeRange{-400, -300}));
}

TEST(TraceSource, IsEstimatedWhenTheLaunchesDiffer) {
    EXPECT_EQ(source_of({.launches = {{.source = Source::simulated}}}), Source::simulated);
    EXPECT_EQ(source_of({.launches = {{.source = Source::measured}, {.source = Source::simulated}}}),
              Source::estimated);
}

} // namespace
} // namespace smscope
