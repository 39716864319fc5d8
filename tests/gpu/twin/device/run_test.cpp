#include "tests/gpu/twin/device/harness.h"

#include <gmock/gmock.h>

#include <algorithm>

namespace smscope::twin::test {
namespace {

using testing::Each;
using testing::Field;
using testing::Ge;
using testing::SizeIs;

constexpr std::int64_t spin_ns = 20'000;

/// The test kernels, loaded, with memory for them to work on.
struct Bench {
    explicit Bench(const std::string& name = "varied")
        : cubin(name, gpu_architecture()), module(cubin.bytes()) {
        in.randomise();
    }

    [[nodiscard]] Launch launch(Extent grid, Extent block = {256, 1, 1}) const {
        return {.grid = grid, .block = block, .out = out.address(), .in = in.address()};
    }
    [[nodiscard]] LoadedTwin twin(std::string_view kernel, Depth depth, const Launch& shape) const {
        return {cubin.twin(kernel, module.options(depth, shape)), kernel, shape};
    }
    [[nodiscard]] LaunchRecords record(std::string_view kernel, Depth depth, const Launch& shape) const {
        LoadedTwin loaded = twin(kernel, depth, shape);
        loaded.start(shape);
        return loaded.records();
    }

    TestCubin cubin;
    LoadedModule module;
    DeviceWords in{1 << 20};
    DeviceWords out{1 << 22};
};

class TwinOnGpu : public testing::Test {
protected:
    void SetUp() override {
        if (gpu_architecture().empty()) {
            GTEST_SKIP() << "There is no GPU that runs the test kernels.";
        }
    }
};

void expect_same_results(const Bench& bench, std::string_view kernel, const Launch& launch) {
    bench.out.zero();
    bench.module.start(kernel, launch);
    const std::vector<std::uint32_t> expected = bench.out.read();
    for (const Depth depth : all_depths) {
        SCOPED_TRACE(std::string(kernel) + " at depth " + std::to_string(static_cast<int>(depth)));
        bench.out.zero();
        const LaunchRecords records = bench.record(kernel, depth, launch);
        ASSERT_TRUE(bench.out.read() == expected);
        EXPECT_THAT(records.blocks, SizeIs(launch.grid[0] * launch.grid[1] * launch.grid[2]));
    }
}

TEST_F(TwinOnGpu, GivesItsOriginalsResults) {
    for (const char* name : {"varied", "linked"}) {
        const Bench bench(name);
        for (const std::string_view kernel : bench.cubin.cubin().kernels()) {
            const bool repeats_itself = kernel != "count_launches" && kernel != "report_sm";
            if (repeats_itself && !expected_refusal(kernel)) {
                ASSERT_NO_FATAL_FAILURE(expect_same_results(bench, kernel, bench.launch({250, 1, 1})));
            }
        }
    }
}

TEST_F(TwinOnGpu, FindsEachBlocksRecordInAnyShape) {
    const Bench bench;
    for (const Extent& grid : {Extent{300, 1, 1}, Extent{7, 31, 1}, Extent{3, 5, 7}, Extent{1, 1, 9}}) {
        for (const Extent& block : {Extent{33, 1, 1}, Extent{5, 13, 1}, Extent{7, 3, 5}}) {
            const Launch launch = bench.launch(grid, block);
            ASSERT_NO_FATAL_FAILURE(expect_same_results(bench, "early_exits", launch));
            ASSERT_NO_FATAL_FAILURE(expect_same_results(bench, "early_exits_crowded", launch));
            const LaunchRecords records = bench.record("report_sm", Depth::blocks, launch);
            const std::vector<std::uint32_t> sms = bench.out.read();
            EXPECT_TRUE(
                std::ranges::all_of(records.blocks, [&](auto& one) { return one.sm == sms[one.block]; }));
        }
    }
}

TEST_F(TwinOnGpu, ABlockLastsUntilItsLastLaneHasLeft) {
    const Bench bench;
    for (const char* kernel :
         {"slow_last_warp", "slow_last_warp_crowded", "slow_first_lane", "slow_first_lane_crowded"}) {
        for (const Depth depth : all_depths) {
            const LaunchRecords records = bench.record(kernel, depth, bench.launch({2000, 1, 1}, {16, 7, 1}));
            ASSERT_THAT(records.blocks, SizeIs(2000));
            // The first warp, whose start is the block's, may start a little after the last.
            const auto is_whole = [](auto& one) { return one.end_ns - one.start_ns >= spin_ns * 9 / 10; };
            EXPECT_TRUE(std::ranges::all_of(records.blocks, is_whole)) << kernel;
            EXPECT_EQ(std::ranges::count_if(records.warps, is_whole), depth == Depth::blocks ? 0 : 2000)
                << kernel;
        }
    }
}

TEST_F(TwinOnGpu, SharesVariablesWithItsOriginal) {
    for (const char* name : {"varied", "linked"}) {
        const Bench bench(name);
        const Launch launch = bench.launch({1, 1, 1});
        LoadedTwin twin = bench.twin("count_launches", Depth::blocks, launch);
        for (int round = 0; round < 3; ++round) {
            twin.start(launch);
            bench.module.start("count_launches", launch);
        }
        EXPECT_EQ(bench.out.read()[0], 6);
    }
}

TEST_F(TwinOnGpu, SeesConstantsThatChangeBetweenLaunches) {
    const Bench bench;
    const Launch launch = bench.launch({1, 1, 1});
    LoadedTwin twin = bench.twin("read_constants", Depth::blocks, launch);
    for (const std::uint32_t factor : {2, 77, 5}) {
        CALL_DRIVER(cuMemsetD32, bench.module.address_of("factor").value(), factor, 1);
        twin.start(launch);
        EXPECT_EQ(bench.out.read()[0], bench.in.read()[0] * factor + 1);
    }
}

TEST_F(TwinOnGpu, Prints) {
    const Bench bench;
    testing::internal::CaptureStdout();
    static_cast<void>(bench.record("print", Depth::blocks, bench.launch({1, 1, 1})));
    EXPECT_EQ(testing::internal::GetCapturedStdout(), "printed 1000\n");
}

TEST_F(TwinOnGpu, KeepsItsOriginalsOccupancy) {
    const Bench bench;
    const auto blocks_per_sm = [](CUfunction function, int threads) {
        int blocks = 0;
        CALL_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, function, threads, 0);
        return blocks;
    };
    for (const std::string_view kernel : bench.cubin.cubin().kernels()) {
        if (!expected_refusal(kernel)) {
            const LoadedTwin twin = bench.twin(kernel, Depth::loops, bench.launch({1, 1, 1}));
            for (const int threads : {32, 96, 256, 1024}) {
                EXPECT_EQ(blocks_per_sm(twin.function(), threads),
                          blocks_per_sm(bench.module.function(kernel), threads))
                    << kernel;
            }
        }
    }
}

TEST_F(TwinOnGpu, WritesNothingPastItsRecordsWhenTheGridHasGrown) {
    const Bench bench;
    LoadedTwin twin = bench.twin("no_parameters", Depth::warps, bench.launch({4, 1, 1}));
    twin.start(bench.launch({4'000'000, 1, 1}));
    EXPECT_THAT(twin.records().warps, SizeIs(Ge(31)));
    EXPECT_THAT(bench.out.read(), Each(0));
}

TEST_F(TwinOnGpu, CountsEveryTurnWithinItsBudgetOrPastIt) {
    const Bench bench;
    const Launch launch = bench.launch({100, 1, 1}, {64, 1, 1});
    for (const char* kernel : {"tiles", "tiles_crowded"}) {
        for (const std::uint32_t budget : {250, 4}) {
            Options options = bench.module.options(Depth::loops, launch);
            options.stamp_budget = budget;
            LoadedTwin twin(bench.cubin.twin(kernel, options), kernel, launch);
            twin.start(launch);
            twin.start(launch);
            const LaunchRecords records = twin.records();
            ASSERT_THAT(records.warps, SizeIs(200));
            EXPECT_THAT(records.warps, Each(Field(&WarpTimes::turns, 10)));
            EXPECT_THAT(records.intervals, SizeIs(budget == 4 ? 600 : 2000));
            EXPECT_EQ(records.intervals.size() + records.turns_past_budget, 2000);
        }
    }
}

TEST_F(TwinOnGpu, AWarpMakesAsManyTurnsAsItsBusiestLane) {
    const Bench bench;
    for (const char* kernel : {"uneven_turns", "uneven_turns_crowded"}) {
        const LaunchRecords records = bench.record(kernel, Depth::loops, bench.launch({3, 1, 1}));
        ASSERT_THAT(records.warps, SizeIs(24));
        EXPECT_THAT(records.warps, Each(Field(&WarpTimes::turns, 32 + 3))) << kernel;
    }
}

TEST_F(TwinOnGpu, PassesOfAnInnerLoopAreNotTurns) {
    const Bench bench;
    for (const char* kernel : {"shared_entry", "shared_entry_crowded"}) {
        const LaunchRecords records = bench.record(kernel, Depth::loops, bench.launch({3, 1, 1}));
        EXPECT_THAT(records.warps, Each(Field(&WarpTimes::turns, 7))) << kernel;
        EXPECT_THAT(records.intervals, SizeIs(24 * 7)) << kernel;
    }
}

TEST_F(TwinOnGpu, StampsTheWaitForThePreviousLaunch) {
    const Bench bench;
    if (bench.cubin.cubin().architecture() < 90) {
        GTEST_SKIP() << "Dependent launches came with sm_90.";
    }
    for (const char* kernel : {"dependent", "dependent_crowded"}) {
        Launch launch = bench.launch({3, 1, 1}, {32, 1, 1});
        LoadedTwin first = bench.twin("slow_first_lane", Depth::blocks, launch);
        LoadedTwin second = bench.twin(kernel, Depth::loops, launch);
        first.start(launch);
        launch.dependent = true;
        second.start(launch);
        const std::vector<Interval> waits = second.records().intervals;
        ASSERT_THAT(waits, SizeIs(3));
        EXPECT_THAT(waits, Each(Field(&Interval::kind, IntervalKind::dependency_wait)));
        EXPECT_THAT(waits, Each(Field(&Interval::end_ns, Ge(first.records().blocks.front().end_ns))));
    }
}

} // namespace
} // namespace smscope::twin::test
