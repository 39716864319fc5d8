#pragma once

#include "gpu/cuda/twin/code/instruction.h"
#include "gpu/cuda/twin/cubin/module.h"
#include "tests/gpu/twin/cubins.h"

#include <gmock/gmock.h>

#include <iterator>
#include <sstream>

namespace smscope::twin::test {

/// Its parameter names an architecture, as "90a" does. Without a toolkit it is "none", and the test is
/// skipped.
class ForEachArchitecture : public testing::TestWithParam<std::string> {
public:
    static auto architectures() {
        std::istringstream list(SMSCOPE_TWIN_ARCHITECTURES);
        const std::vector<std::string> names(std::istream_iterator<std::string>(list), {});
        return testing::ValuesIn(names.empty() ? std::vector<std::string>{"none"} : names);
    }
    static std::string name(const testing::TestParamInfo<std::string>& info) { return "sm_" + info.param; }

protected:
    void SetUp() override {
        if (GetParam() == "none") {
            GTEST_SKIP() << "The test kernels need a CUDA Toolkit.";
        }
    }
};

/// Every variable is found, at this address plus the length of its name.
inline constexpr std::uint64_t variables_address = 0x7f12'3456'7800;

inline Options finding_variables(Depth depth = Depth::blocks) {
    return {.depth = depth,
            .address_of = [](const std::string& name) { return variables_address + name.size(); },
            .copies_constants = true};
}

inline const Section& text_of(const Module& module, std::string_view kernel) {
    return module.section(module.symbol(module.kernels().at(kernel)).entry.st_shndx);
}

inline Code code_of(ByteView image, std::string_view kernel) {
    return read_all<Instruction>(text_of(Module(image), kernel).bytes);
}

inline const Section& attributes_section(const Module& module, std::string_view kernel) {
    for (const SectionIndex index : text_of(module, kernel).attached) {
        if (module.section(index).role == Role::attributes) {
            return module.section(index);
        }
    }
    throw std::runtime_error("It has no attributes.");
}

/// Where the original's first instruction lies in its twin. Only its schedule may differ.
inline Position shift_of(const Code& original, const Code& twin) {
    return std::ranges::find(twin, original.front().low, &Instruction::low) - twin.begin();
}

} // namespace smscope::twin::test
