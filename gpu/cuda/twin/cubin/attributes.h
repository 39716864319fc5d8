#pragma once

// The .nv.info sections: what the compiler tells the driver about each function.

#include "gpu/cuda/twin/cubin/bytes.h"

#include <functional>

namespace smscope::twin {

/// Those that the rewriter reads or changes. attributes.cpp lists all that it knows.
enum class AttributeId : std::uint8_t {
    uses_block_z = 0x04,
    parameter_bank = 0x0a,
    stack_bytes = 0x12,
    parameter = 0x17,
    parameter_bytes = 0x19,
    exits = 0x1c,
    registers = 0x2f,
    indirect_branches = 0x34,
    large_parameter = 0x45,
    system_calls = 0x46,
};

struct Attribute {
    /// A `list` has words. The other formats have at most a value.
    enum class Format : std::uint8_t { flag = 1, byte, half, list };

    Format format = Format::list;
    AttributeId id{};
    std::uint16_t value = 0;
    std::vector<std::uint32_t> words;

    [[nodiscard]] std::uint32_t word(std::size_t index) const;
};
using Attributes = std::vector<Attribute>;

[[nodiscard]] Attributes read_attributes(ByteView section);
[[nodiscard]] Bytes attribute_bytes(const Attributes& attributes);
[[nodiscard]] Attribute* find_attribute(Attributes& attributes, AttributeId id);

/// Removes those that only tools read, and refuses any that is not known.
void vet_attributes(Attributes& attributes);

/// Whether, in the module's own .nv.info, its first word names the function that it describes.
[[nodiscard]] bool describes_a_function(const Attribute& attribute);

using WordVisitor = std::function<void(std::uint32_t& word)>;
void visit_symbols(Attribute& attribute, const WordVisitor& visit);
void visit_code_offsets(Attribute& attribute, const WordVisitor& visit);

struct IndirectBranch {
    std::uint32_t offset = 0;
    std::vector<std::uint32_t> targets;
};
[[nodiscard]] std::vector<IndirectBranch> indirect_branches(const Attribute& attribute);

} // namespace smscope::twin
