// Each parameter has an attribute: a word of zeros, its ordinal and offset, then its size. The size lies in
// one of two ways, and the compiler turns to the second for all of a kernel's parameters when they are large.

#include "gpu/cuda/twin/rewrite/parameters.h"

#include <algorithm>

namespace smscope::twin {
namespace {

constexpr std::uint32_t most_small_parameter_bytes = 4352;
constexpr std::uint32_t most_parameter_bytes = 32764;
constexpr unsigned small_size_shift = 18;
constexpr std::uint32_t small_in_constant_bank = 0x1f000;
constexpr std::uint32_t low_half = 0xffff;

bool declares_parameter(const Attribute& attribute) {
    return attribute.id == AttributeId::parameter || attribute.id == AttributeId::large_parameter;
}

std::vector<Parameter> declared_parameters(const Attributes& attributes, std::uint32_t total_bytes) {
    std::vector<Parameter> parameters(std::ranges::count_if(attributes, declares_parameter));
    std::vector<bool> declared(parameters.size());
    for (const Attribute& attribute : attributes) {
        if (!declares_parameter(attribute)) {
            continue;
        }
        const std::uint32_t ordinal = attribute.word(1) & low_half;
        const bool is_small = attribute.id == AttributeId::parameter;
        const Parameter parameter{.offset = attribute.word(1) >> 16,
                                  .bytes = is_small ? attribute.word(2) >> small_size_shift
                                                    : attribute.word(2) & low_half};
        require_well_formed(ordinal < parameters.size() && !declared[ordinal] &&
                                parameter.offset + parameter.bytes <= total_bytes,
                            "its parameters do not add up");
        parameters[ordinal] = parameter;
        declared[ordinal] = true;
    }
    return parameters;
}

/// A kernel with no parameters lacks the attributes that say where they lie.
void declare_empty_list(Attributes& attributes, const Piece& bank, const Architecture& architecture) {
    require_well_formed(!bank.source->symbols.empty(), "its constant bank has no symbol");
    attributes.push_back({.format = Attribute::Format::half, .id = AttributeId::parameter_bytes});
    attributes.push_back({.id = AttributeId::parameter_bank,
                          .words = {bank.source->symbols.front(), architecture.constants.parameters}});
}

} // namespace

ParameterList add_parameter(Excerpt& excerpt, const Architecture& architecture, SectionIndex text,
                            bool has_phases) {
    Attributes& attributes = excerpt.only(text, Role::attributes).attributes;
    Piece& bank = excerpt.only(text, Role::parameter_bank);
    if (find_attribute(attributes, AttributeId::parameter_bank) == nullptr) {
        declare_empty_list(attributes, bank, architecture);
    }
    Attribute* place = find_attribute(attributes, AttributeId::parameter_bank);
    Attribute* size = find_attribute(attributes, AttributeId::parameter_bytes);
    const std::uint32_t used_bytes = place->word(1) >> 16;
    require_well_formed(size != nullptr && size->value == used_bytes, "its parameters have two sizes");

    // The log of phases may be read whole, and so keeps its alignment.
    const std::uint32_t alignment = has_phases ? sizeof(PhaseLog) : alignof(AddedParameter);
    const std::uint32_t added_bytes = has_phases ? sizeof(AddedParameter) : added_bytes_without_phases;
    ParameterList list{.original = declared_parameters(attributes, used_bytes),
                       .added = {static_cast<std::uint32_t>(round_up(used_bytes, alignment)), added_bytes},
                       .bank_offset = place->word(1) & low_half};
    require_well_formed(!has_phases || list.bank_offset % alignment == 0, "its parameters are not aligned");
    const std::uint32_t total_bytes = list.added.offset + list.added.bytes;
    const bool large = find_attribute(attributes, AttributeId::large_parameter) != nullptr;
    // A load's offset into a bank is signed.
    constexpr std::uint32_t bank_reach = 0x8000;
    if (total_bytes > (large ? most_parameter_bytes : most_small_parameter_bytes) ||
        list.bank_offset + total_bytes > bank_reach) {
        refuse(Reason::parameters_too_large, std::to_string(used_bytes) + " bytes");
    }
    // The driver puts the handles of textures that are not parameters after them.
    if (bank.bytes.size() > round_up(list.bank_offset + used_bytes, 4)) {
        refuse(Reason::unknown_section, "data after the parameters");
    }

    place->words[1] = total_bytes << 16 | list.bank_offset;
    size->value = total_bytes;
    bank.bytes.resize(list.bank_offset + total_bytes);
    const std::uint32_t position = list.added.offset << 16 | list.original.size();
    const std::uint32_t size_word =
        large ? list.added.bytes : list.added.bytes << small_size_shift | small_in_constant_bank;
    // The compiler lists them last to first.
    attributes.insert(std::ranges::find_if(attributes, declares_parameter),
                      {.id = large ? AttributeId::large_parameter : AttributeId::parameter,
                       .words = {0, position, size_word}});
    return list;
}

} // namespace smscope::twin
