#include "core/occupancy/smem_config.h"
#include "core/scenario/resolve_launch.h"
#include "core/trace/launch_stats.h"
#include "gpu/cuda/driver/driver.h"
#include "tests/gpu/launch/fixtures.h"
#include "tests/support/error_message.h"

#include <random>

namespace smscope::test {
namespace {

void expect_every_block_once(const LaunchTrace& launch) {
    ASSERT_EQ(std::ssize(launch.blocks), launch.grid->count()) << launch.name;
    std::vector<bool> seen(launch.blocks.size());
    for (const Block& block : launch.blocks) {
        seen.at(block.index) = block.end > block.start;
    }
    EXPECT_EQ(std::ranges::count(seen, false), 0) << launch.name;
}

TEST_F(OnGpu, EveryWorkloadIsRightAtAnyBlockSize) {
    for (const BuiltInSpec& workload : built_ins()) {
        for (const std::string& variant :
             workload.variants.empty() ? std::vector<std::string>{""} : workload.variants) {
            for (const std::uint32_t threads : {33U, 256U, 1024U}) {
                SCOPED_TRACE(fmt::format("{} {} {}", workload.name, variant, threads));
                const Launch asked{.name = "k",
                                   .workload = BuiltIn{workload.name},
                                   .variant = variant,
                                   .size = std::min<std::int64_t>(workload.default_size / 8 + 1, 300'001),
                                   .block = {.threads = {threads}}};
                const LaunchTrace launch = run({.launches = {asked}}).launches.at(0);
                expect_every_block_once(launch);
                if (variant != "per-sm") {
                    EXPECT_EQ(launch.measurements->result, ResultCheck::right);
                }
            }
        }
    }
}

TEST_F(OnGpu, SpinRunsEveryBlockAtAnyBlockSize) {
    for (const std::uint32_t threads : {33U, 256U, 1024U}) {
        expect_every_block_once(
            run({.launches = {{.name = "k", .block = {.threads = {threads}}}}}).launches.at(0));
    }
}

TEST_F(OnGpu, ScratchPerSmIsRightOnlyWithOneBlockResident) {
    const auto result = [](int smem) {
        return run({.launches = {{.name = "k",
                                  .workload = BuiltIn{"scratch"},
                                  .block = {.smem_bytes = smem}}}})
            .launches[0]
            .measurements->result;
    };
    EXPECT_EQ(result(0), ResultCheck::wrong);
    EXPECT_EQ(result(backend().measure_device(0, {}).arch.max_smem_per_block), ResultCheck::right);
}

TEST_F(OnGpu, PeakResidencyEqualsTheModelAndSpansAgreeWithCupti) {
    const Device device = backend().measure_device(0, {});
    std::mt19937 random(2026);
    const auto below = [&](int limit) { return static_cast<int>(random() % static_cast<unsigned>(limit)); };
    for (int done = 0; done < 100;) {
        Launch asked{.name = "k", .duration_us = 20.0 + below(60)};
        asked.block = {.threads = {static_cast<std::uint32_t>(1 + below(1024 >> below(4)))},
                       .regs = 24 + below(232 >> below(4)),
                       .smem_bytes = below(3) == 0 ? 0 : below(device.arch.max_smem_per_block >> below(6)),
                       .carveout = below(3) == 0 ? std::optional(below(101)) : std::nullopt};
        if (predicted_occupancy(device.arch, asked.block).blocks_per_sm == 0) {
            continue;
        }
        ++done;
        BlockShape roomiest = asked.block;
        roomiest.smem_config = device.arch.max_smem();
        asked.grid = Dim3{
            static_cast<std::uint32_t>(2 * device.sm_count * occupancy(device.arch, roomiest).blocks_per_sm)};
        const Trace trace = run({.launches = {asked}});
        SCOPED_TRACE(dump_json(scenario_to_json(*trace.scenario)));
        const LaunchTrace& launch = trace.launches[0];
        const LaunchStats stats = launch_stats(trace, launch);
        expect_every_block_once(launch);
        EXPECT_EQ(launch.shape->regs, asked.block.regs);
        EXPECT_EQ(stats.peak_blocks_per_sm, stats.theory->blocks_per_sm);
        ASSERT_TRUE(launch.measurements->cupti_ns);
        const auto cupti = static_cast<double>(*launch.measurements->cupti_ns);
        EXPECT_NEAR(launch.time.length(), cupti, std::max(3000.0, 0.02 * cupti));
    }
}

TEST_F(OnGpu, ABlockLastsUntilItsLastWarpLeavesInA3dGrid) {
    const Trace trace = run(
        style_scenario("slow_last_warp", R"("grid": [5, 4, 3], "block": [8, 4, 4], "args": ["int=200000"])"),
        {.keep_clocks = true});
    expect_every_block_once(trace.launches[0]);
    for (const TimeRange& cycles : trace.launches[0].clocks) {
        EXPECT_GE(cycles.length(), 200000);
    }
}

TEST_F(OnGpu, EveryStyleOfKernelGivesTheSameResultWithTheProbe) {
    const std::string in_out =
        R"-("grid": "ceil(n / block)", "args": ["float[n]=random", "out float[n]", "int=n"])-";
    for (const Scenario& scenario :
         {style_scenario("early_return", in_out), style_scenario("several_exits", in_out),
          style_scenario("device_call", in_out),
          style_scenario("scaled<float, ITEMS>", in_out, R"("n": 100003, "ITEMS": 2)"),
          style_scenario("blur_2d", R"("grid": [32, 64], "block": [16, 8],
                         "args": ["{int=500, float[250000]=iota, float=0.25}", "out float[250000]"])")}) {
        const LaunchTrace launch = run(scenario).launches.at(0);
        expect_every_block_once(launch);
        EXPECT_EQ(launch.measurements->result, ResultCheck::right) << scenario.launches[0].kernel;
    }
}

TEST_F(OnGpu, ASettingThatComputesSomethingElseIsWrong) {
    const auto sum_with = [](int block) {
        return style_scenario("tree_sum",
                              fmt::format(R"-("block": {}, "grid": "ceil(n / block)", "smem": "4 * block",
                              "args": ["uint[n]=random", "out uint[1]", "int=n"])-",
                                          block));
    };
    const RunOptions options{.reference = sum_with(256)};
    EXPECT_EQ(run(sum_with(512), options).launches[0].measurements->result, ResultCheck::right);
    const LaunchTrace wrong = run(sum_with(384), options).launches[0];
    EXPECT_EQ(wrong.measurements->result, ResultCheck::wrong);
    EXPECT_EQ(wrong.shape->smem_bytes, 4 * 384);
    EXPECT_THAT(test::sentences(wrong.notes), testing::Contains(mentions("Argument 2", "block 256")));
}

TEST_F(OnGpu, SharedMemoryOnlyPadsAndBadSettingsNameTheirLimit) {
    const std::string args = R"("args": ["float[n]", "float[n]", "int=n"])";
    EXPECT_EQ(run(style_scenario("early_return", args + R"(, "smem": 100)")).launches[0].shape->smem_bytes,
              4096);
    EXPECT_EQ(run(style_scenario("early_return", args + R"(, "smem": 9000)")).launches[0].shape->smem_bytes,
              9000);
    EXPECT_THAT(error_message([&] { run(style_scenario("scaled<float, 1>", args + R"(, "block": 1024)")); }),
                mentions("512", "__launch_bounds__"));
    EXPECT_THAT(error_message([&] { run(style_scenario("early_return", R"("args": ["int=1"])")); }),
                mentions("takes 3 arguments", "--arg 'int=n'"));
}

TEST_F(OnGpu, ClustersStayInsideTheMeasuredGroups) {
    const Device device = backend().measure_device(0, {});
    if (device.arch.max_cluster < 8) {
        GTEST_SKIP() << "This GPU has no clusters.";
    }
    ASSERT_FALSE(device.cluster_groups.empty());
    const auto blocks =
        run(scenario_with(R"({"grid": 4096, "cluster": 8, "jitter_us": 30})")).launches[0].blocks;
    for (const Block& block : blocks) {
        const auto group = std::ranges::find_if(
            device.cluster_groups, [&](const auto& sms) { return std::ranges::count(sms, block.sm) > 0; });
        ASSERT_THAT(*group, testing::Contains(blocks[block.index - block.index % 8].sm));
    }
}

TEST_F(OnGpu, MemoryStaysFlatOverAThousandRelaunches) {
    const auto free_after = [](std::uint32_t runs) {
        for (std::uint32_t i = 0; i < runs; ++i) {
            run({.launches = {
                     {.name = "k",
                      .workload = parse_workload(i % 2 == 0 ? "reduction" : "spin"),
                      .size = 1000 + i % 50 * 999,
                      .block = {.threads = {32 + i % 50 * 16}, .regs = 24 + static_cast<int>(i % 10)},
                      .duration_us = 5}}});
        }
        size_t free = 0;
        size_t total = 0;
        cuda().cuMemGetInfo(&free, &total);
        return free;
    };
    const size_t warm = free_after(100);
    EXPECT_GE(free_after(1000), warm);
}

} // namespace
} // namespace smscope::test
