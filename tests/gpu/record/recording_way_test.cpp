#include "gpu/cuda/record/self_test.h"
#include "tests/support/error_message.h"

namespace smscope::test {
namespace {

using Callbacks = CudaSettings::Callbacks;
using spool::Method;
using testing::ElementsAre;

class RecordingWays : public testing::Test {
protected:
    RecordingWay choose(const RecordOptions& options = {}) { return choose_way(options, machine); }

    std::string refusal(const RecordOptions& options) {
        return error_message([&] { choose(options); });
    }

    const VisibleGpu hopper{.name = "H100", .compute_capability = 90, .cuda_version = 13'000};
    const VisibleGpu ampere{.ordinal = 1, .name = "A100", .compute_capability = 80, .cuda_version = 13'000};
    std::vector<VisibleGpu> gpus{hopper};
    std::function<bool(const RecordingWay&)> fails = [](const RecordingWay&) { return false; };
    int tests_run = 0;
    RecordingMachine machine{.sanitizer = "sanitizer.so",
                             .cupti = "cupti.so",
                             .gpus = [this] { return gpus; },
                             .self_test =
                                 [this](const VisibleGpu&, const RecordingWay& way) {
                                     ++tests_run;
                                     return SelfTestResult{fails(way) ? "It broke." : "",
                                                           {.gpu_ns_per_launch = 200}};
                                 }};
};

TEST_F(RecordingWays, TwinsAreTheDefaultOnHopperAndMeasureBothEndsAtEveryDetail) {
    gpus = {hopper, hopper};
    const RecordingWay way = choose();
    EXPECT_EQ(way.method, Method::twins);
    EXPECT_EQ(way.callbacks, Callbacks::sanitizer);
    EXPECT_EQ(way.cost.value().gpu_ns_per_launch, 200);
    EXPECT_THAT(way.tested_gpus, ElementsAre("H100"));
    EXPECT_EQ(tests_run, 1);
    EXPECT_EQ(choose({.detail = RecordDetail::starts}).depth, spool::Depth::blocks);
    EXPECT_EQ(choose({.detail = RecordDetail::kernels}).method, Method::kernel_times);
    EXPECT_EQ(choose({.recorder = RecorderChoice::hooks}).method, Method::hooks);
}

TEST_F(RecordingWays, HooksAreTheDefaultWhereAnyGpuIsUnprovenOrTheDriverIsOld) {
    gpus = {hopper, ampere};
    EXPECT_EQ(choose().method, Method::hooks);
    EXPECT_EQ(choose().depth, spool::Depth::starts);
    EXPECT_EQ(choose({.detail = RecordDetail::blocks}).depth, spool::Depth::blocks);
    EXPECT_THAT(choose({.recorder = RecorderChoice::twin}).tested_gpus, ElementsAre("A100", "H100"));
    EXPECT_THAT(refusal({.copies = true}), mentions("--copies", "--recorder twin"));

    gpus = {{.name = "H100", .compute_capability = 90, .cuda_version = 12'040}};
    EXPECT_EQ(choose().method, Method::hooks);
    EXPECT_THAT(refusal({.recorder = RecorderChoice::twin}), mentions("CUDA 12.5"));
}

TEST_F(RecordingWays, WarpsAndLoopsTakeTwinsOnAnyGpuOrStop) {
    gpus = {ampere};
    EXPECT_EQ(choose({.detail = RecordDetail::warps}).method, Method::twins);
    EXPECT_EQ(choose({.detail = RecordDetail::warps}).depth, spool::Depth::warps);
    EXPECT_EQ(choose({.detail = RecordDetail::loops}).depth, spool::Depth::loops);
    EXPECT_THAT(refusal({.detail = RecordDetail::loops, .recorder = RecorderChoice::hooks}),
                mentions("--detail loops needs twins"));
    fails = [](const RecordingWay& way) { return way.depth == spool::Depth::loops; };
    EXPECT_THAT(refusal({.detail = RecordDetail::loops}), mentions("It broke."));
}

TEST_F(RecordingWays, WithNoGpuCopiesAreRefusedForThatReason) {
    gpus = {};
    EXPECT_THAT(refusal({.copies = true}), mentions("no GPU was found"));
}

TEST_F(RecordingWays, NoTwinRunsIfTheSelfTestFails) {
    fails = [](const RecordingWay& way) { return way.method == Method::twins; };
    EXPECT_EQ(choose().method, Method::hooks);
    EXPECT_THAT(sentences(choose().warnings),
                ElementsAre(mentions("Twins were not used", "H100", "It broke.")));
    EXPECT_THAT(refusal({.recorder = RecorderChoice::twin}), mentions("It broke."));
}

TEST_F(RecordingWays, TwinsListenThroughCuptiForCopiesOrForWantOfTheSanitizer) {
    EXPECT_EQ(choose({.copies = true}).callbacks, Callbacks::cupti);
    fails = [](const RecordingWay& way) { return way.callbacks == Callbacks::sanitizer; };
    EXPECT_EQ(choose().library, "cupti.so");
    machine.sanitizer.clear();
    EXPECT_EQ(choose().method, Method::twins);
}

TEST_F(RecordingWays, OnlyTheDefaultSettlesForKernelTimes) {
    gpus = {ampere};
    machine.sanitizer.clear();
    EXPECT_EQ(choose().method, Method::kernel_times);
    EXPECT_THAT(sentences(choose().warnings), ElementsAre(mentions("Only kernel times")));
    EXPECT_THAT(refusal({.detail = RecordDetail::blocks}), mentions("Sanitizer API", "--detail kernels"));
    EXPECT_THAT(refusal({.detail = RecordDetail::kernels, .recorder = RecorderChoice::twin}),
                mentions("no --recorder"));
}

TEST(SelfTest, PassesOnlyIfResultsAreUnchangedAndEveryBlockAgreesWithTheProbe) {
    const SelfTestReport untouched{
        .checksums = {1, 2}, .launch_ns = 3'000, .node_ns = 1'000, .block_ns = 0.75};
    const SelfTestReport recorded{.checksums = {1, 2},
                                  .probed_blocks = {{0, 500'100, 520'000}, {5, 500'130, 540'000}},
                                  .timer_step_ns = 32,
                                  .launch_ns = 3'800,
                                  .node_ns = 900,
                                  .block_ns = 1};
    Trace trace;
    LaunchTrace& launch = trace.launches.emplace_back();
    launch.name = probed_test_kernel;
    launch.recorder = Recorder::twin;
    launch.grid = Dim3{2};
    launch.blocks = {{0, 20'200, 0, 0}, {32, 40'300, 1, 5}};
    const SelfTestResult result = judge_self_test(untouched, recorded, trace);
    EXPECT_EQ(result.problem, "");
    EXPECT_EQ(result.cost,
              (RecorderCost{.host_ns_per_launch = 800, .gpu_ns_per_launch = 0, .gpu_ns_per_block = 0.25}));

    EXPECT_THAT(judge_self_test({.checksums = {1, 3}}, recorded, trace).problem, mentions("changed"));
    launch.blocks[1].end = 30'000;
    EXPECT_THAT(judge_self_test(untouched, recorded, trace).problem, mentions("differ from the probe"));
    launch.blocks.pop_back();
    EXPECT_THAT(judge_self_test(untouched, recorded, trace).problem, mentions("not recorded"));
    EXPECT_THAT(judge_self_test(untouched, recorded, {}).problem, mentions("not seen"));
}

TEST(SelfTest, FailsIfLaunchesAreMissingFromTheTrace) {
    SelfTestReport report{.checksums = {1}, .probed_blocks = {{0, 0, 100}}, .launches = 1};
    Trace trace;
    trace.launches.push_back(
        {.name = probed_test_kernel, .recorder = Recorder::twin, .grid = Dim3{1}, .blocks = {{0, 100}}});
    EXPECT_EQ(judge_self_test(report, report, trace).problem, "");
    report.launches = 5;
    EXPECT_THAT(judge_self_test(report, report, trace).problem, mentions("4 of its 5 launches"));
}

TEST(SelfTest, InsideBlocksItNeedsEveryWarpAndTheTurnsThatTheKernelMade) {
    const SelfTestReport report{.checksums = {1}, .probed_blocks = {{0, 0, 100}}};
    Trace trace;
    for (const char* name : {probed_test_kernel, looping_test_kernel}) {
        trace.launches.push_back({.name = name,
                                  .recorder = Recorder::twin,
                                  .grid = Dim3{1},
                                  .shape = BlockShape{.threads = {32}},
                                  .blocks = {{0, 100}}});
    }
    const auto problem = [&](spool::Depth depth) {
        return judge_self_test(report, report, trace, depth).problem;
    };
    EXPECT_THAT(problem(spool::Depth::warps), mentions("Warps of", "not recorded"));
    for (LaunchTrace& launch : trace.launches) {
        launch.inside.edit().warps = {{0, 100}};
    }
    EXPECT_EQ(problem(spool::Depth::warps), "");
    EXPECT_THAT(problem(spool::Depth::loops), mentions("turns differ"));
    trace.launches[1].inside.edit().ranges = {{10, 90}};
    EXPECT_EQ(problem(spool::Depth::loops), "");
}

} // namespace
} // namespace smscope::test
