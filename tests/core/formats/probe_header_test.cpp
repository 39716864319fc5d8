#include "core/formats/open.h"
#include "tests/support/error_message.h"

#include <gmock/gmock.h>

namespace smscope {
namespace {

// The sample is what tests/gpu/record/device/probed.cu wrote on an H200.
TEST(ProbeHeaderOutput, OpensWithItsDeviceShapesAndLosses) {
    const Trace trace = open_trace({"tests/data/probe/v1.csv"});
    EXPECT_EQ(trace.devices.at(0).id, "h200");
    ASSERT_EQ(trace.launches.size(), 2U);
    const LaunchTrace& first = trace.launches[0];
    EXPECT_EQ(first.name, "last_warp_stays");
    EXPECT_EQ(first.grid, (Dim3{20, 10, 1}));
    EXPECT_EQ(first.shape->threads.count(), 128);
    EXPECT_EQ(first.shape->regs, 32);
    EXPECT_EQ(first.shape->smem_bytes, 512);
    ASSERT_EQ(first.blocks.size(), 200U);
    for (const Block& block : first.blocks) {
        // Only the last warp stays, for 400,000 cycles at 1,980 MHz.
        EXPECT_NEAR(block.end - block.start, 202'000, 6'000);
    }
    EXPECT_THAT(test::sentences(trace.notes),
                testing::Contains(testing::HasSubstr("Not shown: 1 of the launches")));
}

} // namespace
} // namespace smscope
