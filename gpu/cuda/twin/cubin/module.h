#pragma once

// A cubin is an ELF file. Each function has a text section, and other sections that point at it.

#include "gpu/cuda/twin/cubin/attributes.h"

#include <elf.h>

#include <optional>
#include <unordered_map>

namespace smscope::twin {

using SectionIndex = std::uint32_t;
using SymbolIndex = std::uint32_t;

/// What a section is for, as its name and type say.
enum class Role : std::uint8_t {
    unknown,
    ignored, ///< Debugging information, and the Mercury copies of other sections.
    names,
    symbols,
    call_graph,
    module_attributes,
    module_note, ///< Says how the module was built, and needs no change.
    variables,   ///< __device__ data.
    user_constants,
    address_table, ///< The constant bank from which code reads the addresses of variables.
    relocations,
    text,
    // These belong to one function.
    attributes,
    parameter_bank,
    function_data, ///< Shared and local memory, and the compiler's own constants.
};

struct Section {
    std::string_view name;
    Elf64_Shdr header{};
    ByteView bytes;
    Role role = Role::unknown;
    std::vector<SectionIndex> attached; ///< A function's other sections; any section's relocations.
    std::vector<SymbolIndex> symbols;
};

struct Symbol {
    std::string_view name;
    Elf64_Sym entry{};

    [[nodiscard]] unsigned type() const { return ELF64_ST_TYPE(entry.st_info); }
    [[nodiscard]] bool is_defined() const { return entry.st_shndx != SHN_UNDEF; }
};

struct Relocation {
    std::uint64_t offset = 0;
    std::uint32_t type = 0;
    SymbolIndex symbol = 0;
    std::optional<std::int64_t> addend; ///< Without one, it is what already lies at the offset.
};

/// A linked cubin, checked and indexed. It points into the image.
class Module {
public:
    explicit Module(ByteView image);

    [[nodiscard]] const Elf64_Ehdr& header() const { return header_; }
    [[nodiscard]] int architecture() const;
    /// The section that the header's flags name, in the layout of CUDA 13 and Blackwell.
    [[nodiscard]] std::optional<SectionIndex> header_note() const;
    [[nodiscard]] const std::vector<Elf64_Phdr>& segments() const { return segments_; }

    [[nodiscard]] const Section& section(SectionIndex index) const;
    [[nodiscard]] const Symbol& symbol(SymbolIndex index) const;
    [[nodiscard]] SymbolIndex symbol_count() const { return symbols_.size(); }
    /// Those that belong to no function, less relocations.
    [[nodiscard]] const std::vector<SectionIndex>& module_sections() const { return module_sections_; }
    [[nodiscard]] std::optional<SectionIndex> find_section(Role role) const;
    [[nodiscard]] std::vector<Relocation> relocations(SectionIndex table) const;

    [[nodiscard]] const std::unordered_map<std::string_view, SymbolIndex>& kernels() const {
        return kernels_;
    }
    /// Whether any function that is not a kernel has a section of its own, and so an absolute address.
    [[nodiscard]] bool has_separate_functions() const { return has_separate_functions_; }
    /// Whether a name identifies one variable. Linking can bring together static variables of one name.
    [[nodiscard]] bool names_one_variable(std::string_view name) const;

    /// From the module's own attributes: those about one function or, for symbol 0, about none.
    [[nodiscard]] Attributes attributes_of(SymbolIndex function) const;

private:
    void read_sections(ByteView image);
    void read_symbols();

    Elf64_Ehdr header_;
    std::vector<Elf64_Phdr> segments_;
    std::vector<Section> sections_;
    std::vector<Symbol> symbols_;
    std::vector<SectionIndex> module_sections_;
    std::unordered_map<std::string_view, SymbolIndex> kernels_;
    std::unordered_map<std::string_view, unsigned> variables_named_;
    std::unordered_map<SymbolIndex, Attributes> attributes_;
    bool has_separate_functions_ = false;
};

/// A text section's sh_info holds its function's symbol and, before sm_90, its registers above that.
inline constexpr unsigned text_registers_shift = 24;
inline constexpr std::uint32_t text_symbol_mask = (1U << text_registers_shift) - 1;
inline constexpr unsigned header_note_shift = 24;

} // namespace smscope::twin
