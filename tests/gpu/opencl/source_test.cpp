#include "core/base/file.h"
#include "gpu/opencl/kernel_file/parameters.h"
#include "gpu/opencl/kernel_file/whole_source.h"
#include "gpu/opencl/probe/rewrite.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_directory.h"

namespace smscope::opencl {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string probed(std::string_view source) {
    return rewrite_kernel(source, "k", {.probe = true}).value_or("refused");
}

size_t occurrences(std::string_view text, std::string_view part) {
    size_t count = 0;
    for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) {
        ++count;
    }
    return count;
}

TEST(OpenClRewrite, ChangesOnlyTheChosenKernelAndAddsNoBarrier) {
    const std::string before =
        "// kernel void k(int) {}\nint f(int k) { return k; }\nkernel void j() { return; }\n";
    const std::string after = "\nkernel void kk() { return; }";
    const std::string result = probed(before + "kernel void k(int n) { if (n) return; }" + after);
    EXPECT_THAT(result, testing::AllOf(testing::StartsWith(before), testing::EndsWith(after)));
    EXPECT_THAT(result,
                HasSubstr("k(int n, __global smscope_record* restrict smscope_records) { smscope_enter"));
    EXPECT_THAT(result, Not(HasSubstr("barrier")));
}

TEST(OpenClRewrite, PutsPaddingBeforeTheRecordsInAnEmptyList) {
    for (const char* source : {"kernel void k() {}", "kernel void k(void) {}"}) {
        EXPECT_THAT(rewrite_kernel(source, "k", {.padding = true, .probe = true}).value(),
                    HasSubstr("k(__local char* smscope_padding, __global smscope_record*"));
    }
}

TEST(OpenClRewrite, KeepsAPrototypeInStep) {
    const std::string result = probed("kernel void k(int n);\nkernel void k(int n) __attribute__((a(1))) {}");
    EXPECT_EQ(occurrences(result, "restrict smscope_records"), 2);
    EXPECT_EQ(occurrences(result, "smscope_enter"), 1);
}

TEST(OpenClRewrite, FindsTheEndOfABodyWhoseBranchesEachOpenABrace) {
    EXPECT_THAT(probed("kernel void k() {\n#if A\nif (a) {\n#else\nif (b) {\n#endif\n#define CLOSE \\\r\n "
                       "}\n}\n} int x;"),
                testing::EndsWith("smscope_leave(smscope_records); } int x;"));
    const std::string shared_body =
        probed("#if A\nkernel void k(int a) {\n#else\nkernel void k() {\n#endif\n}");
    EXPECT_EQ(occurrences(shared_body, "smscope_enter"), 2);
    EXPECT_EQ(occurrences(shared_body, "#undef return"), 1);
}

TEST(OpenClRewrite, RefusesAKernelThatAMacroMakes) {
    EXPECT_EQ(probed("#define MAKE(name) kernel void name() {}\nMAKE(k)\nvoid f() {}"), "refused");
    EXPECT_EQ(probed("#define MAKE kernel void k() {}\nMAKE"), "refused");
    EXPECT_EQ(probed("kernel void k(int n) { never closed"), "refused");
}

TEST(OpenClSource, WritesOutIncludesWithTheirOwnLines) {
    const test::ScratchDirectory folder;
    write_file(folder / "a.h", "#pragma once\n#include \"a.h\"\nint in_header;");
    write_file(folder / "k.cl",
               "/*\n#include \"a.h\"\n*/\n#include \"a.h\" /* two\nlines */\n#include <absent.h>\n");
    const std::string source = whole_source({.workload = parse_workload(folder / "k.cl")});
    EXPECT_EQ(occurrences(source, "in_header"), 1);
    EXPECT_THAT(source,
                HasSubstr("#line 4 \"" + folder / "k.cl" + "\"\n /* two\nlines */\n#include <absent.h>"));
}

class OpenClParameters : public testing::Test {
protected:
    using enum Parameter::Kind;

    [[nodiscard]] std::string complaint_with(size_t index, const std::string& spec) const {
        std::vector<std::string> specs = suggest_arguments(parameters, "n");
        specs.at(index) = spec;
        return test::error_message([&] { check_arguments("k", parameters, specs); });
    }

    std::vector<Parameter> parameters{{buffer, "float3*", true}, {buffer, "uchar*"}, {local, "int*"},
                                      {value, "ulong"},          {value, "float2"},  {value, "Pair"}};
};

TEST_F(OpenClParameters, SuggestSpecsThatTheyAccept) {
    EXPECT_THAT(suggest_arguments(parameters, "n"),
                testing::ElementsAre("float[n * 4]=random", "out uint8[n]=random", "local int[block]",
                                     "uint64=n", "{float=1, float=1}", "float=1"));
    EXPECT_EQ(complaint_with(5, "{int=1, float=2}"), "");
}

TEST_F(OpenClParameters, RefuseASpecOfAnotherKind) {
    EXPECT_THAT(complaint_with(0, "uint64=5"), test::mentions("Argument 1", "float3*"));
    EXPECT_THAT(complaint_with(2, "int[4]"), test::mentions("Argument 3", "local int[block]"));
    EXPECT_THAT(complaint_with(3, "double=1"), test::mentions("Argument 4", "ulong"));
    EXPECT_THAT(complaint_with(3, "int=1"), test::mentions("Argument 4"));
    EXPECT_THAT(complaint_with(5, "{float[4]}"), test::mentions("Argument 6"));
    EXPECT_THAT(complaint_with(2, "local int[4]=1"), test::mentions("only a type and a length"));
    parameters[1] = {unsupported, "image2d_t"};
    EXPECT_THAT(complaint_with(1, "int=1"), test::mentions("image2d_t", "no spec"));
}

} // namespace
} // namespace smscope::opencl
