#include "core/formats/compiler_output.h"
#include "tests/support/error_message.h"

namespace smscope {
namespace {

std::string picked_from(const std::string& log, std::string_view name = "", std::string_view arch = "") {
    return describe(pick_kernel(load_compiler_output("tests/data/imports/compiler/" + log), name, arch));
}

TEST(CompilerOutput, PtxasAndCuobjdumpAgreeDespiteTheReserve) {
    for (const char* log : {"ptxas_13.txt", "cuobjdump_13.txt"}) {
        EXPECT_EQ(picked_from(log, "stencil", "sm_80"),
                  "stencil for sm_80: 10 registers, 4 KiB of shared memory");
        EXPECT_EQ(picked_from(log, "stencil", "sm_90"),
                  "stencil for sm_90: 10 registers, 4 KiB of shared memory");
        EXPECT_EQ(picked_from(log, "heavy", "sm_90"),
                  "heavy<80> for sm_90: 90 registers, 0 B of shared memory");
    }
}

TEST(CompilerOutput, OldPtxasSumsAreAdded) {
    EXPECT_EQ(picked_from("ptxas_old.txt"), "reduce for sm_13: 27 registers, 1,044 B of shared memory");
}

TEST(CompilerOutput, HipRemarksFillTheAmdKnobs) {
    const auto kernels = load_compiler_output("tests/data/imports/compiler/hip_gfx90a.txt");
    const std::vector<std::pair<std::string, std::string>> knobs{
        {"regs", "4"}, {"smem", "10240"}, {"sgprs", "10"}, {"agprs", "0"}};
    EXPECT_EQ(knob_values(kernels.at(0)), knobs);
    EXPECT_EQ(kernels.at(0).vendor, Vendor::amd);
}

TEST(CompilerOutput, OnePastedLineIsEnough) {
    const auto kernels =
        parse_compiler_output("1>ptxas info\t: used 40 Registers, 512 bytes smem\r\n", "paste");
    EXPECT_EQ(kernels.at(0).regs, 40);
    EXPECT_EQ(kernels.at(0).smem_bytes, 512);
}

TEST(CompilerOutput, AnUnclearChoiceListsTheKernels) {
    EXPECT_THAT(test::error_message([] { picked_from("ptxas_13.txt", "stencil"); }),
                test::mentions("several", "stencil for sm_80", "stencil for sm_90"));
    EXPECT_THAT(test::error_message([] { picked_from("ptxas_13.txt", "gemm"); }),
                test::mentions("no kernel named"));
}

TEST(CompilerOutput, ALogCutShortNamesTheLine) {
    EXPECT_THAT(test::error_message(
                    [] { parse_compiler_output("make\nCompiling entry function 'f' for 'sm_90'\n", "log"); }),
                test::mentions("line 2", "no register count"));
}

} // namespace
} // namespace smscope
