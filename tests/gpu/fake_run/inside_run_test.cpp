// Measures scenarios on the fake driver, with the real compilers, probe and rewriter.

#include "core/base/file.h"
#include "gpu/cuda/backend/cuda_rig.h"
#include "gpu/measure/measure.h"
#include "tests/gpu/inject/fake/fake_driver.h"
#include "tests/gpu/inject/fake/fake_kernels.h"
#include "tests/gpu/launch/fixtures.h"
#include "tests/support/scratch_directory.h"

namespace smscope::test {
namespace {

using testing::ElementsAre;
using testing::SizeIs;

constexpr const char* looping_source = R"(#include <smscope/probe.cuh>
__constant__ int step = 1;
__global__ void k(volatile int* out, int n) {
    SMSCOPE_PROBE();
    SMSCOPE_RANGE("work", blockIdx.x);
#pragma unroll 1
    for (int i = 0; i < n; i += step) {
        out[i] = i;
    }
}
int main() { smscope::Probe probe(k); k<<<1, 1>>>(nullptr, 0); probe.save("k.csv"); }
)";

class RunOnFakeGpu : public testing::Test {
protected:
    RunOnFakeGpu() { fake::conditions().is_agents_driver = true; }

    Trace run(const std::string& launches, const RunOptions& options = {}) {
        const Scenario scenario = scenario_with(launches);
        Gpu gpu(0);
        gpu.begin_run(options.timeout_s);
        CudaRig rig(gpu, compiler, scenario, options.reference);
        return measure(rig, scenario, options, {});
    }

    KernelCompiler compiler;
};

class KernelFileOnFakeGpu : public RunOnFakeGpu {
protected:
    void SetUp() override {
        if (!nvrtc_component().found) {
            GTEST_SKIP() << nvrtc_component().detail;
        }
    }

    LaunchTrace run_file(const std::string& source, const std::string& detail) {
        write_file(folder / "k.cu", source);
        const std::string launch = fmt::format(
            R"({{"workload": "{}", "grid": 2, "block": 64, "args": ["int[8]", "int=8"], "detail": "{}"}})",
            folder / "k.cu", detail);
        return run(launch).launches.at(0);
    }

    ScratchDirectory folder;
};

/// How many ranges each label has.
std::map<std::string, int> ranges_by_name(const LaunchTrace& launch) {
    std::map<std::string, int> counts;
    for (const WarpRange& range : launch.inside->ranges) {
        ++counts[launch.inside->labels.at(range.label).name.str()];
    }
    return counts;
}

TEST_F(RunOnFakeGpu, ATwinGivesWarpsOnTheAxisOfLaunchesWithTheProbe) {
    const Trace trace =
        run(R"({"grid": 3, "block": 40}, {"grid": [2, 2], "block": 40, "detail": "warps"}, {"grid": 5})");
    const auto& launches = trace.launches;
    EXPECT_EQ(launches[0].recorder, Recorder::probe);
    EXPECT_EQ(launches[1].recorder, Recorder::twin);
    EXPECT_TRUE(launches[0].inside->empty());
    EXPECT_THAT(launches[1].blocks, SizeIs(4));
    EXPECT_THAT(launches[1].inside->warps, SizeIs(8));
    EXPECT_THAT(launches[2].blocks, SizeIs(5));
    EXPECT_LT(launches[0].time.end, launches[1].time.start);
    EXPECT_LT(launches[1].time.end, launches[2].time.start);
    EXPECT_EQ(launches[1].inside->warps.back().end, launches[1].time.end);
}

TEST_F(RunOnFakeGpu, ThePipelinedProductHasPhasesAtEveryDetailAndCanBeTimed) {
    const std::string launch = R"({"workload": "pipelined-gemm", "size": 64, "tile": 32, "stages": 2)";
    const Trace trace = run(launch + "}, " + launch + R"(, "detail": "loops"})", {.timing_repeats = 1});
    EXPECT_THAT(ranges_by_name(trace.launches[0]), ElementsAre(std::pair("work", 4 * 12)));
    EXPECT_EQ(ranges_by_name(trace.launches[1]).at("work"), 4 * 12);
    EXPECT_THAT(ranges_by_name(trace.launches[1]), SizeIs(2));
    EXPECT_THAT(trace.launches[1].notes, testing::IsEmpty());
}

TEST_F(RunOnFakeGpu, RecordsThatCannotFitAreRefusedBeforeAnythingRuns) {
    EXPECT_THAT(error_message([&] { run(R"({"grid": 5000000, "block": 1024, "detail": "warps"})"); }),
                mentions("160,000,000 warps", "only its blocks"));
}

TEST_F(KernelFileOnFakeGpu, PhasesNeedNoTwin) {
    const LaunchTrace launch = run_file(looping_source, "blocks");
    EXPECT_EQ(launch.recorder, Recorder::probe);
    ASSERT_THAT(ranges_by_name(launch), ElementsAre(std::pair("work", 4)));
    const WarpRange last = launch.inside->ranges.back();
    EXPECT_EQ(last.end - last.start, fake::phase_ns);
    EXPECT_EQ(last.number, 1);
}

TEST_F(KernelFileOnFakeGpu, TurnsAreNamedByTheirLine) {
    EXPECT_THAT(ranges_by_name(run_file(looping_source, "loops")),
                ElementsAre(std::pair("k.cu:7", 2 * (2 * fake::first_turns + 1)), std::pair("work", 4)));
}

TEST_F(KernelFileOnFakeGpu, TheDeviceChecksProgramIsAKernelFileToo) {
    const Trace trace = run(
        R"({"workload": "tests/gpu/record/device/programs/phases.cu", "grid": 2, "args": ["out uint[512]"]})");
    EXPECT_THAT(trace.launches.at(0).inside->ranges, SizeIs(2 * 8));
}

TEST_F(KernelFileOnFakeGpu, DisabledPhasesLeaveNothing) {
    EXPECT_TRUE(
        run_file(std::string("#define SMSCOPE_DISABLE\n") + looping_source, "blocks").inside->empty());
}

TEST_F(KernelFileOnFakeGpu, AKernelThatCanHaveNoTwinSaysWhy) {
    const std::string source =
        "__constant__ int c[2];\n__global__ void k(const int** out, int) { *out = c; }";
    EXPECT_THAT(error_message([&] { run_file(source, "warps"); }), mentions("no twin", "__constant__"));
}

} // namespace
} // namespace smscope::test
