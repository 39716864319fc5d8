#include "gpu/cuda/probe/instrument.h"

#include <gmock/gmock.h>

namespace smscope::embedded {
std::string_view self_test_ptx();
}

namespace smscope::test {
namespace {

TEST(SelfTestPtx, OnlyTheKernelThatMustBorrowRegistersHasALimitOnThem) {
    const auto ptx_of = [](const char* entry) {
        return build_kernel_ptx(embedded::self_test_ptx(), {.entry = entry});
    };
    EXPECT_THAT(ptx_of("smscope_test_borrowing"), testing::HasSubstr(".maxnreg 72"));
    EXPECT_THAT(ptx_of("smscope_test_constants"), testing::Not(testing::HasSubstr(".maxnreg")));
}

} // namespace
} // namespace smscope::test
