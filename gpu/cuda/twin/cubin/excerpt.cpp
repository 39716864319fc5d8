#include "gpu/cuda/twin/cubin/excerpt.h"

#include <algorithm>

namespace smscope::twin {

Excerpt::Excerpt(const Module& module)
    : module_(module), module_attributes_(module.find_section(Role::module_attributes)) {
    add_symbol(0);
    for (const SectionIndex index : module.module_sections()) {
        const Section& section = module.section(index);
        switch (section.role) {
        case Role::unknown:
            refuse(Reason::unknown_section, section.name);
        case Role::names:
        case Role::symbols:
        case Role::call_graph:
        case Role::module_attributes:
        case Role::module_note:
            add_with_symbols(index);
            break;
        default:
            break;
        }
    }
    add_module_attributes(0);
    // The driver gives these their values, which place the shared memory that it reserves.
    for (const SymbolIndex index : module.section(SHN_UNDEF).symbols) {
        if (module.symbol(index).name.starts_with(".nv.reservedSmem.")) {
            add_symbol(index);
        }
    }
}

void Excerpt::add_function(SectionIndex text) {
    if (!pieces_.contains(text)) {
        add_with_symbols(text);
    }
}

Piece& Excerpt::add_section(SectionIndex index) {
    const Section& section = module_.section(index);
    Piece piece{.source = &section, .header = section.header};
    switch (section.role) {
    case Role::names:
    case Role::symbols:
    case Role::module_attributes:
        break;
    case Role::relocations:
        piece.relocations = module_.relocations(index);
        break;
    case Role::attributes:
        piece.attributes = read_attributes(section.bytes);
        vet_attributes(piece.attributes);
        for (Attribute& attribute : piece.attributes) {
            visit_symbols(attribute, [&](SymbolIndex symbol) { add_symbol(symbol); });
        }
        break;
    default:
        piece.bytes.assign(section.bytes.begin(), section.bytes.end());
    }
    return pieces_.try_emplace(index, std::move(piece)).first->second;
}

void Excerpt::add_with_symbols(SectionIndex index) {
    add_section(index);
    const Section& section = module_.section(index);
    for (const SymbolIndex symbol : section.symbols) {
        add_symbol(symbol);
        if (section.role == Role::text && symbol != 0) {
            add_module_attributes(symbol);
        }
    }
    for (const SectionIndex other : section.attached) {
        const bool is_table = module_.section(other).role == Role::relocations;
        require_well_formed(is_table ? section.role != Role::relocations : section.role == Role::text,
                            "a section belongs to the wrong kind of section");
        if (!is_table || !module_.section(other).bytes.empty()) {
            add_with_symbols(other);
        }
    }
}

void Excerpt::add_module_attributes(SymbolIndex function) {
    Attributes added = module_.attributes_of(function);
    vet_attributes(added);
    for (Attribute& attribute : added) {
        pieces_.at(module_attributes_.value()).attributes.push_back(std::move(attribute));
    }
}

void Excerpt::add_symbol(SymbolIndex index) {
    symbols_.try_emplace(index, module_.symbol(index));
}

void Excerpt::add_new_symbol(const Symbol& symbol) {
    symbols_.emplace(std::max(module_.symbol_count(), symbols_.rbegin()->first + 1), symbol);
}

std::vector<Piece*> Excerpt::attached(SectionIndex owner, Role role) {
    std::vector<Piece*> found;
    for (const SectionIndex index : module_.section(owner).attached) {
        const auto piece = pieces_.find(index);
        if (piece != pieces_.end() && piece->second.role() == role) {
            found.push_back(&piece->second);
        }
    }
    return found;
}

Piece& Excerpt::only(SectionIndex owner, Role role) {
    const std::vector<Piece*> found = attached(owner, role);
    require_well_formed(found.size() == 1, "a function lacks its attributes or its parameters");
    return *found.front();
}

Attribute* Excerpt::function_attribute(SymbolIndex function, AttributeId id) {
    if (module_attributes_) {
        for (Attribute& attribute : pieces_.at(*module_attributes_).attributes) {
            if (attribute.id == id && attribute.words.size() == 2 && attribute.words[0] == function) {
                return &attribute;
            }
        }
    }
    return nullptr;
}

} // namespace smscope::twin
