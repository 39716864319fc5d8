#include "core/scenario/scenario_file.h"
#include "gpu/agent/backend.h"

#include <gmock/gmock.h>

namespace smscope::opencl {
namespace {

TEST(OnOpenClGpu, TheSelfCheckPassesAndEachWorkloadIsMeasuredAndRight) {
    // Never destroyed: the driver may be gone by then.
    static OpenClBackend* const backend = make_opencl_backend().release();
    const std::vector<Device> devices = backend->inventory().opencl;
    if (devices.empty() || !devices.front().arch.known()) {
        GTEST_SKIP() << "OpenCL offers no GPU from NVIDIA or AMD.";
    }
    const SelfCheck result = backend->self_check(0, {});
    ASSERT_TRUE(result.passed()) << result.failure()->detail;

    const Scenario scenario = parse_scenario(R"({"launches": [
        {"workload": "vector-add"}, {"workload": "gemm"}, {"workload": "gather", "variant": "staged", "block": 64},
        {"workload": "scratch", "variant": "claimed"}, {"grid": "5x4x3", "regs": 64, "smem": 16384}]})",
                                             "test");
    const Trace trace = backend->run(scenario, {}, {});
    for (const LaunchTrace& launch : trace.launches) {
        EXPECT_EQ(launch.source, Source::measured);
        EXPECT_EQ(std::ssize(launch.blocks), launch.grid->count());
        EXPECT_EQ(launch.measurements->result,
                  &launch == &trace.launches.back() ? ResultCheck::unchecked : ResultCheck::right);
    }
    EXPECT_EQ(trace.launches.back().shape->regs, 64);
    EXPECT_EQ(trace.launches.back().shape->smem_bytes, 16384);
}

} // namespace
} // namespace smscope::opencl
