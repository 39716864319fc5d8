#include "gpu/cuda/probe/records.h"
#include "gpu/cuda/probe/topology.h"
#include "tests/support/error_message.h"

#include <gmock/gmock.h>

namespace smscope::test {
namespace {

constexpr RunClocks two_ghz{.timer_step_ns = 32, .nominal_mhz = 2000, .longest_ns = 2e10};

/// What the probe would write on an SM whose clock counts from `base` at 2 GHz.
ProbeRecord record_of(std::uint64_t sm, std::uint64_t base, std::uint64_t start_ns, std::uint64_t end_ns,
                      std::uint64_t first_thread_ns) {
    constexpr std::uint64_t epoch = 1'700'000'000'000'000'000;
    const auto timer = [](std::uint64_t ns) { return (epoch + ns) / 32 * 32; };
    return {base + 2 * start_ns, timer(start_ns) << 12 | sm, base + 2 * end_ns,
            static_cast<std::uint32_t>(base + 2 * first_thread_ns),
            static_cast<std::uint32_t>(timer(first_thread_ns))};
}

LaunchTrace decoded(const std::vector<ProbeRecord>& records) {
    Trace trace{.launches = {{.grid = Dim3{static_cast<std::uint32_t>(records.size())}}}};
    decode_records(records, two_ghz, false, trace.launches);
    normalize_times(trace);
    return trace.launches.front();
}

TEST(ProbeRecords, SmsWithDifferentClockBasesShareOneTime) {
    const LaunchTrace launch =
        decoded({record_of(0, 5000, 0, 50000, 50000), record_of(7, 46'000'000, 10000, 90000, 60000)});
    ASSERT_EQ(launch.blocks.size(), 2U);
    EXPECT_EQ(launch.blocks[1].sm, 7);
    EXPECT_NEAR(launch.blocks[0].end, 50000, 64);
    EXPECT_NEAR(launch.blocks[1].start, 10000, 64);
    EXPECT_NEAR(launch.blocks[1].end, 90000, 100);
}

TEST(ProbeRecords, ABlockMayOutlastTheLowWords) {
    constexpr std::uint64_t seconds = 1'000'000'000;
    const LaunchTrace launch =
        decoded({record_of(0, 5000, 0, 9 * seconds, 9 * seconds), record_of(0, 5000, 0, 7 * seconds, 1000)});
    EXPECT_NEAR(launch.blocks[0].end, 9e9, 100);
    EXPECT_NEAR(launch.blocks[1].end, 7e9, 100);
}

TEST(ProbeRecords, MissingAndMovedBlocksAreSaidSo) {
    ProbeRecord moved = record_of(1, 9'000'000, 0, 30000, 30000);
    moved.end_clock = 77;
    const LaunchTrace launch = decoded({record_of(1, 9'000'000, 0, 50000, 50000), {}, moved});
    EXPECT_EQ(launch.dropped_blocks, 1);
    EXPECT_NEAR(launch.blocks.at(1).end, 30000, 64);
    EXPECT_THAT(test::sentences(launch.notes),
                testing::ElementsAre(testing::HasSubstr("pre-empted"), testing::HasSubstr("no record")));
}

TEST(Topology, ClockBasesGiveGpcsAndSharedClustersGiveGroups) {
    const std::vector records{record_of(0, 5000, 0, 9, 9), record_of(1, 8'000'000, 900, 909, 909),
                              record_of(2, 5200, 300, 309, 309), record_of(3, 8'000'100, 0, 9, 9)};
    EXPECT_EQ(gpcs_from_clocks(records, two_ghz), (SmGroups{{0, 2}, {1, 3}}));
    SmGroups groups;
    join_cluster_groups(groups, records, 2);
    EXPECT_EQ(groups, (SmGroups{{0, 1}, {2, 3}}));
    join_cluster_groups(groups, std::span(records).subspan(1, 2), 2);
    EXPECT_EQ(groups, (SmGroups{{0, 1, 2, 3}}));
}

} // namespace
} // namespace smscope::test
