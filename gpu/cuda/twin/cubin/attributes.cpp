#include "gpu/cuda/twin/cubin/attributes.h"

#include <algorithm>
#include <limits>

namespace smscope::twin {
namespace {

/// What in an attribute depends on where things lie.
enum class Holds : std::uint8_t {
    nothing_placed,
    function_symbol, ///< The first word is the function that it describes.
    section_symbol,  ///< The first word is a symbol.
    symbols,
    code_offsets, ///< Each entry begins with one.
    branch_tables,
    notes_for_tools,
    device_launches,
};

struct KnownAttribute {
    std::uint8_t id;
    Holds holds = Holds::nothing_placed;
    std::uint8_t entry_words = 1;
};

// Each has the name that cuobjdump prints, less its EIATTR_.
constexpr KnownAttribute known_attributes[] = {
    {0x04},                         // CTAIDZ_USED
    {0x05},                         // MAX_THREADS
    {0x0a, Holds::section_symbol},  // PARAM_CBANK
    {0x0f, Holds::symbols},         // EXTERNS
    {0x10},                         // REQNTID
    {0x11, Holds::function_symbol}, // FRAME_SIZE
    {0x12, Holds::function_symbol}, // MIN_STACK_SIZE
    {0x17},                         // KPARAM_INFO
    {0x19},                         // CBANK_PARAM_SIZE
    {0x1b},                         // MAXREG_COUNT
    {0x1c, Holds::code_offsets},    // EXIT_INSTR_OFFSETS
    {0x1d, Holds::code_offsets},    // S2RCTAID_INSTR_OFFSETS
    {0x1e},                         // CRS_STACK_SIZE
    {0x1f, Holds::device_launches}, // NEED_CNP_WRAPPER
    {0x20, Holds::device_launches}, // NEED_CNP_PATCH
    {0x21},                         // EXPLICIT_CACHING
    {0x23, Holds::function_symbol}, // MAX_STACK_SIZE
    {0x25, Holds::code_offsets},    // LD_CACHEMOD_INSTR_OFFSETS
    {0x27, Holds::code_offsets},    // ATOM_SYS_INSTR_OFFSETS
    {0x28, Holds::code_offsets},    // COOP_GROUP_INSTR_OFFSETS
    {0x29},                         // COOP_GROUP_MASK_REGIDS
    {0x2a},                         // SW1850030_WAR
    {0x2b},                         // WMMA_USED
    {0x2c},                         // HAS_PRE_V10_OBJECT
    {0x2d, Holds::code_offsets},    // ATOMF16_EMUL_INSTR_OFFSETS
    {0x2e, Holds::code_offsets, 2}, // ATOM16_EMUL_INSTR_REG_MAP
    {0x2f, Holds::function_symbol}, // REGCOUNT
    {0x30},                         // SW2393858_WAR
    {0x31, Holds::code_offsets},    // INT_WARP_WIDE_INSTR_OFFSETS
    {0x34, Holds::branch_tables},   // INDIRECT_BRANCH_TARGETS
    {0x35},                         // SW2861232_WAR
    {0x36},                         // SW_WAR
    {0x37},                         // CUDA_API_VERSION
    {0x38},                         // NUM_MBARRIERS
    {0x39, Holds::code_offsets, 4}, // MBARRIER_INSTR_OFFSETS
    {0x3d},                         // CTA_PER_CLUSTER
    {0x3e},                         // EXPLICIT_CLUSTER
    {0x3f},                         // MAX_CLUSTER_RANK
    {0x41},                         // RESERVED_SMEM_USED
    {0x42},                         // RESERVED_SMEM_0_SIZE
    {0x44, Holds::code_offsets, 2}, // UNUSED_LOAD_BYTE_OFFSET
    {0x45},                         // KPARAM_INFO_V2
    {0x46, Holds::code_offsets},    // SYSCALL_OFFSETS
    {0x47, Holds::code_offsets},    // SW_WAR_MEMBAR_SYS_INSTR_OFFSETS
    {0x4a},                         // VRC_CTA_INIT_COUNT
    {0x4c},                         // NUM_BARRIERS
    {0x4f},                         // AT_ENTRY_FRAGMENTS
    {0x50},                         // SPARSE_MMA_MASK
    {0x51},                         // TCGEN05_1CTA_USED
    {0x52},                         // TCGEN05_2CTA_USED
    {0x54},                         // REG_RECONFIG
    {0x55, Holds::notes_for_tools}, // ANNOTATIONS
    {0x5f},                         // MERCURY_ISA_VERSION
    {0x66},                         // LANGUAGE
    {0x6b},                         // NVSAL_SW_WAR
    {0x6d},                         // PREEXIT_USED
};

const KnownAttribute* find_known(AttributeId id) {
    const auto* found =
        std::ranges::find(known_attributes, static_cast<std::uint8_t>(id), &KnownAttribute::id);
    return found == std::end(known_attributes) ? nullptr : found;
}

const KnownAttribute& known(const Attribute& attribute) {
    const KnownAttribute* found = find_known(attribute.id);
    if (found == nullptr) {
        refuse(Reason::unknown_attribute, hex(static_cast<std::uint8_t>(attribute.id)));
    }
    return *found;
}

struct AttributeHead {
    Attribute::Format format;
    AttributeId id;
    std::uint16_t value_or_bytes;
};

/// Calls visit(branch, first target, end of targets) with indexes of words. An entry is the branch's
/// offset, a word of flags, the number of targets, and their offsets.
template <class Visit>
void visit_branch_tables(const Attribute& attribute, const Visit& visit) {
    for (std::size_t at = 0; at < attribute.words.size();) {
        const std::size_t end = at + 3 + attribute.word(at + 2);
        require_well_formed(end <= attribute.words.size(), "a table of branch targets is cut short");
        visit(at, at + 3, end);
        at = end;
    }
}

} // namespace

std::uint32_t Attribute::word(std::size_t index) const {
    require_well_formed(index < words.size(), "an attribute is cut short");
    return words[index];
}

Attributes read_attributes(ByteView section) {
    Attributes attributes;
    for (std::uint64_t at = 0; at < section.size();) {
        const auto head = read_at<AttributeHead>(section, at);
        at += sizeof head;
        require_well_formed(head.format >= Attribute::Format::flag && head.format <= Attribute::Format::list,
                            "an attribute has an unknown format");
        Attribute attribute{.format = head.format, .id = head.id};
        if (head.format == Attribute::Format::list) {
            attribute.words = read_all<std::uint32_t>(slice(section, at, head.value_or_bytes));
            at += head.value_or_bytes;
        } else {
            attribute.value = head.value_or_bytes;
        }
        attributes.push_back(std::move(attribute));
    }
    return attributes;
}

Bytes attribute_bytes(const Attributes& attributes) {
    Bytes bytes;
    for (const Attribute& attribute : attributes) {
        const bool is_list = attribute.format == Attribute::Format::list;
        const std::size_t size = is_list ? attribute.words.size() * sizeof(std::uint32_t) : attribute.value;
        require_well_formed(size <= std::numeric_limits<std::uint16_t>::max(), "an attribute is too long");
        append(bytes, AttributeHead{attribute.format, attribute.id, static_cast<std::uint16_t>(size)});
        append_all(bytes, attribute.words);
    }
    return bytes;
}

Attribute* find_attribute(Attributes& attributes, AttributeId id) {
    const auto found = std::ranges::find(attributes, id, &Attribute::id);
    return found == attributes.end() ? nullptr : &*found;
}

void vet_attributes(Attributes& attributes) {
    for (const Attribute& attribute : attributes) {
        if (known(attribute).holds == Holds::device_launches) {
            refuse(Reason::launches_kernels, "");
        }
    }
    std::erase_if(attributes,
                  [](const Attribute& one) { return known(one).holds == Holds::notes_for_tools; });
}

bool describes_a_function(const Attribute& attribute) {
    const KnownAttribute* found = find_known(attribute.id);
    return found != nullptr && found->holds == Holds::function_symbol;
}

void visit_symbols(Attribute& attribute, const WordVisitor& visit) {
    const Holds holds = known(attribute).holds;
    if (holds == Holds::symbols) {
        std::ranges::for_each(attribute.words, visit);
    } else if (holds == Holds::function_symbol || holds == Holds::section_symbol) {
        require_well_formed(attribute.words.size() == 2, "an attribute has the wrong length");
        visit(attribute.words[0]);
    }
}

void visit_code_offsets(Attribute& attribute, const WordVisitor& visit) {
    const KnownAttribute& kind = known(attribute);
    std::vector<std::uint32_t>& words = attribute.words;
    if (kind.holds == Holds::code_offsets) {
        require_well_formed(words.size() % kind.entry_words == 0, "an attribute has the wrong length");
        for (std::size_t at = 0; at < words.size(); at += kind.entry_words) {
            visit(words[at]);
        }
    } else if (kind.holds == Holds::branch_tables) {
        visit_branch_tables(attribute, [&](std::size_t branch, std::size_t first, std::size_t end) {
            visit(words[branch]);
            std::for_each(words.begin() + first, words.begin() + end, visit);
        });
    }
}

std::vector<IndirectBranch> indirect_branches(const Attribute& attribute) {
    std::vector<IndirectBranch> branches;
    const std::vector<std::uint32_t>& words = attribute.words;
    visit_branch_tables(attribute, [&](std::size_t branch, std::size_t first, std::size_t end) {
        branches.push_back({words[branch], {words.begin() + first, words.begin() + end}});
    });
    return branches;
}

} // namespace smscope::twin
