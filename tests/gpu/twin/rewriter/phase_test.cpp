#include "gpu/cuda/twin/code/operations.h"
#include "tests/gpu/twin/rewriter/fixture.h"

#include <set>

namespace smscope::twin::test {
namespace {

class TwinPhases : public ForEachArchitecture {};
INSTANTIATE_TEST_SUITE_P(, TwinPhases, ForEachArchitecture::architectures(), ForEachArchitecture::name);

std::uint32_t first_parameter_offset(ByteView image, std::string_view kernel) {
    Attributes attributes = read_attributes(attributes_section(Module(image), kernel).bytes);
    return find_attribute(attributes, AttributeId::parameter_bank)->word(1) & 0xffff;
}

TEST_P(TwinPhases, ReadTheirLogFromTheAddedParameterAndSoNeedNoConstants) {
    const TestCubin cubin("varied", GetParam());
    for (const char* kernel : {"phases", "phases_crowded"}) {
        const Twin twin = cubin.twin(kernel, {});
        EXPECT_TRUE(twin.has_phases);
        EXPECT_FALSE(twin.constants.has_value());
        EXPECT_THAT(twin.added, testing::FieldsAre(32, sizeof(AddedParameter)));

        const std::uint32_t log =
            first_parameter_offset(twin.image, kernel) + twin.added.offset + offsetof(AddedParameter, phases);
        const Code before = code_of(cubin.bytes(), kernel);
        const Code after = code_of(twin.image, kernel);
        std::set<std::uint32_t> members;
        for (Position at = 0; at < before.size(); ++at) {
            if (const auto read = constant_read(before[at]); read && read->bank == user_constants_bank) {
                const ConstantRead moved = constant_read(after.at(at + shift_of(before, after))).value();
                EXPECT_EQ(moved.bank, 0);
                EXPECT_EQ(moved.offset, log + read->offset % sizeof(PhaseLog));
                members.insert(moved.offset - log);
            }
        }
        EXPECT_TRUE(members.contains(0));
    }
}

TEST_P(TwinPhases, LeaveTheKernelsOwnConstantsAndOtherKernelsAlone) {
    const TestCubin cubin("varied", GetParam());
    const Twin both = cubin.twin("phases_and_constants", finding_variables());
    EXPECT_TRUE(both.has_phases && both.constants.has_value());
    const Twin without = cubin.twin("read_constants", finding_variables());
    EXPECT_FALSE(without.has_phases);
    EXPECT_EQ(without.added.bytes, added_bytes_without_phases);
    EXPECT_TRUE(has_phases(cubin.bytes()));
    EXPECT_FALSE(has_phases(TestCubin("linked", GetParam()).bytes()));
}

} // namespace
} // namespace smscope::twin::test
