#pragma once

#include "gpu/cuda/twin/cubin/module.h"

#include <map>

namespace smscope::twin {

/// A copy of a section, to be changed. Its role decides which of the three contents it has.
struct Piece {
    const Section* source = nullptr;
    Elf64_Shdr header{};
    Bytes bytes;
    Attributes attributes;
    std::vector<Relocation> relocations;

    [[nodiscard]] Role role() const { return source->role; }
};

/// The parts of a module that one kernel needs, which become a cubin of their own. Sections and symbols keep
/// the module's numbers until they are written, and new symbols take numbers past the module's.
class Excerpt {
public:
    /// Starts with what every cubin has, and refuses a module with a section that is not known.
    explicit Excerpt(const Module& module);

    /// Adds a function's text, and whatever belongs to it.
    void add_function(SectionIndex text);
    /// Adds a section, with neither its symbols nor its relocations.
    Piece& add_section(SectionIndex index);
    void add_symbol(SymbolIndex index);
    void add_new_symbol(const Symbol& symbol);

    [[nodiscard]] const Module& module() const { return module_; }
    [[nodiscard]] std::map<SectionIndex, Piece>& pieces() { return pieces_; }
    [[nodiscard]] const std::map<SectionIndex, Piece>& pieces() const { return pieces_; }
    [[nodiscard]] std::map<SymbolIndex, Symbol>& symbols() { return symbols_; }
    [[nodiscard]] const std::map<SymbolIndex, Symbol>& symbols() const { return symbols_; }

    /// The pieces of one role that belong to a section.
    [[nodiscard]] std::vector<Piece*> attached(SectionIndex owner, Role role);
    /// The same, where there must be exactly one.
    [[nodiscard]] Piece& only(SectionIndex owner, Role role);
    /// One of the module's attributes about a function.
    [[nodiscard]] Attribute* function_attribute(SymbolIndex function, AttributeId id);

private:
    void add_with_symbols(SectionIndex index);
    void add_module_attributes(SymbolIndex function);

    const Module& module_;
    std::optional<SectionIndex> module_attributes_;
    std::map<SectionIndex, Piece> pieces_;
    std::map<SymbolIndex, Symbol> symbols_;
};

[[nodiscard]] Bytes write_cubin(const Excerpt& excerpt);

} // namespace smscope::twin
