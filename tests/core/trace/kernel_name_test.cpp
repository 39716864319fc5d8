#include "core/trace/kernel_name.h"

#include <gtest/gtest.h>

namespace smscope {
namespace {

TEST(KernelName, KeepsWhatTellsKernelsApart) {
    for (const auto& [declaration, name] : std::initializer_list<std::pair<const char*, const char*>>{
             {"triton_add_0d1d", "triton_add_0d1d"},
             {"Memset (Device)", "Memset (Device)"},
             {"void (anonymous namespace)::scan<float, 256>(float*) [clone .kd]", "scan<float, 256>"},
             {"void at::<unnamed>::scan<at::<unnamed>::Sum>(float*)", "scan<Sum>"},
             {"void at::native::vectorized_elementwise_kernel<4, at::native::CUDAFunctor_add<float>, "
              "std::array<char*, 3ul> >(int, std::array<char*, 3ul>)",
              "vectorized_elementwise_kernel<CUDAFunctor_add>"},
             {"void cudnn::nchwToNhwcKernel<float, float, false, true, (cudnnKernelDataType_t)2>(float*)",
              "nchwToNhwcKernel"}}) {
        EXPECT_EQ(short_kernel_name(declaration), name);
    }
}

TEST(KernelName, DemanglesOnlyMangledSymbols) {
    EXPECT_EQ(demangled_name("_Z4tickv"), "tick()");
    EXPECT_EQ(demangled_name("f"), "f");
}

} // namespace
} // namespace smscope
