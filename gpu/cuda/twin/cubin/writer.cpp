// Writes an excerpt as a cubin. Sections, symbols and segments stay in the module's order, and are numbered
// anew.

#include "gpu/cuda/twin/cubin/excerpt.h"

#include <algorithm>

namespace smscope::twin {
namespace {

/// From the module's numbers to the excerpt's.
class Numbering {
public:
    void add(std::uint32_t old) { numbers_.emplace(old, numbers_.size()); }
    [[nodiscard]] bool has(std::uint32_t old) const { return numbers_.contains(old); }
    [[nodiscard]] std::uint32_t of(std::uint32_t old) const {
        require_well_formed(has(old), "a section or symbol refers to another kernel's");
        return numbers_.at(old);
    }

private:
    std::unordered_map<std::uint32_t, std::uint32_t> numbers_;
};

class CubinWriter {
public:
    explicit CubinWriter(const Excerpt& excerpt) : excerpt_(excerpt), module_(excerpt.module()) {
        sections_.add(SHN_UNDEF);
        for (const auto& [index, piece] : excerpt.pieces()) {
            sections_.add(index);
            name_offsets_[index] = add_name(piece.source->name);
        }
        for (const auto& [index, symbol] : excerpt.symbols()) {
            symbols_.add(index);
            Elf64_Sym entry = symbol.entry;
            entry.st_name = add_name(symbol.name);
            entry.st_shndx = sections_.of(entry.st_shndx);
            symbol_table_.push_back(entry);
            if (ELF64_ST_BIND(entry.st_info) == STB_LOCAL) {
                after_locals_ = symbol_table_.size();
            }
        }
    }

    Bytes write() {
        Bytes image(sizeof(Elf64_Ehdr));
        std::vector<Elf64_Shdr> headers(1);
        for (const auto& [index, piece] : excerpt_.pieces()) {
            Elf64_Shdr header = renumbered_header(piece);
            header.sh_name = name_offsets_.at(index);
            if (header.sh_type != SHT_NOBITS) {
                const Bytes bytes = contents(piece);
                image.resize(round_up(image.size(), std::max<std::uint64_t>(header.sh_addralign, 1)));
                header.sh_offset = image.size();
                header.sh_size = bytes.size();
                append_all(image, bytes);
            } else {
                header.sh_offset = image.size();
            }
            headers.push_back(header);
        }

        Elf64_Ehdr header = module_.header();
        image.resize(round_up(image.size(), alignof(Elf64_Shdr)));
        header.e_shoff = image.size();
        header.e_shnum = headers.size();
        header.e_shstrndx = sections_.of(header.e_shstrndx);
        append_all(image, headers);

        const std::vector<Elf64_Phdr> table = segments(headers, image.size());
        header.e_phoff = image.size();
        header.e_phnum = table.size();
        append_all(image, table);

        if (const auto note = module_.header_note()) {
            header.e_flags ^= (*note ^ sections_.of(*note)) << header_note_shift;
        }
        write_at(image, 0, header);
        return image;
    }

private:
    std::uint32_t add_name(std::string_view name) {
        if (name.empty()) {
            return 0;
        }
        const std::uint32_t offset = names_.size();
        append_all(names_, name);
        names_.push_back(std::byte{0});
        return offset;
    }

    [[nodiscard]] Elf64_Shdr renumbered_header(const Piece& piece) const {
        Elf64_Shdr header = piece.header;
        header.sh_link = sections_.of(header.sh_link);
        if (piece.role() == Role::symbols) {
            header.sh_info = after_locals_;
        } else if (piece.role() == Role::text) {
            header.sh_info =
                (header.sh_info & ~text_symbol_mask) | symbols_.of(header.sh_info & text_symbol_mask);
        } else {
            header.sh_info = sections_.of(header.sh_info);
        }
        return header;
    }

    [[nodiscard]] Bytes contents(const Piece& piece) const {
        Bytes bytes;
        switch (piece.role()) {
        case Role::names: // The names of sections and of symbols each get the whole list.
            return names_;
        case Role::symbols:
            append_all(bytes, symbol_table_);
            return bytes;
        case Role::attributes:
        case Role::module_attributes:
            return attributes(piece.attributes);
        case Role::relocations:
            return relocations(piece.relocations);
        case Role::call_graph:
            return call_graph(piece.bytes);
        default:
            return piece.bytes;
        }
    }

    [[nodiscard]] Bytes attributes(Attributes list) const {
        for (Attribute& attribute : list) {
            visit_symbols(attribute, [&](std::uint32_t& symbol) { symbol = symbols_.of(symbol); });
        }
        return attribute_bytes(list);
    }

    [[nodiscard]] Bytes relocations(const std::vector<Relocation>& list) const {
        Bytes bytes;
        for (const Relocation& relocation : list) {
            append(bytes, Elf64_Rel{relocation.offset,
                                    ELF64_R_INFO(symbols_.of(relocation.symbol), relocation.type)});
            if (relocation.addend) {
                append(bytes, *relocation.addend);
            }
        }
        return bytes;
    }

    /// The graph is lists of pairs, each list headed by (0, -n). The first holds callers and callees. The
    /// others describe pointers to functions, which no twin uses.
    [[nodiscard]] Bytes call_graph(ByteView graph) const {
        struct Pair {
            SymbolIndex caller;
            SymbolIndex callee;
        };
        constexpr auto direct_calls = static_cast<SymbolIndex>(-1);
        Bytes bytes;
        SymbolIndex list = 0;
        for (const Pair& pair : read_all<Pair>(graph)) {
            if (pair.caller == 0) {
                list = pair.callee;
                append(bytes, pair);
            } else if (list == direct_calls && symbols_.has(pair.caller) && symbols_.has(pair.callee)) {
                append(bytes, Pair{symbols_.of(pair.caller), symbols_.of(pair.callee)});
            }
        }
        return bytes;
    }

    /// A segment of the module, cut down to the sections that are kept. Nothing if none is.
    [[nodiscard]] std::optional<Elf64_Phdr> narrowed(const Elf64_Phdr& old,
                                                     const std::vector<Elf64_Shdr>& headers) const {
        std::optional<Elf64_Phdr> segment;
        for (const auto& [index, piece] : excerpt_.pieces()) {
            const Elf64_Shdr& before = piece.source->header;
            const Elf64_Shdr& now = headers[sections_.of(index)];
            const bool in_file = before.sh_type != SHT_NOBITS;
            const bool inside =
                in_file ? before.sh_offset - old.p_offset < old.p_filesz : (old.p_flags & PF_W) != 0;
            if ((before.sh_flags & SHF_ALLOC) == 0 || !inside) {
                continue;
            }
            if (!segment) {
                segment = Elf64_Phdr{.p_type = old.p_type,
                                     .p_flags = old.p_flags,
                                     .p_offset = now.sh_offset,
                                     .p_align = old.p_align};
            }
            if (in_file) {
                segment->p_filesz = now.sh_offset + now.sh_size - segment->p_offset;
                segment->p_memsz = segment->p_filesz;
            } else {
                const std::uint64_t alignment = std::max<std::uint64_t>(now.sh_addralign, 1);
                segment->p_memsz = round_up(segment->p_memsz, alignment) + now.sh_size;
            }
        }
        return segment;
    }

    [[nodiscard]] std::vector<Elf64_Phdr> segments(const std::vector<Elf64_Shdr>& headers,
                                                   std::uint64_t table_offset) const {
        std::vector<Elf64_Phdr> table;
        std::vector<std::size_t> holding_the_table;
        for (const Elf64_Phdr& old : module_.segments()) {
            if (old.p_offset == module_.header().e_phoff) {
                holding_the_table.push_back(table.size());
                table.push_back(old);
            } else if (const auto segment = narrowed(old, headers)) {
                table.push_back(*segment);
            }
        }
        for (const std::size_t index : holding_the_table) {
            table[index].p_offset = table_offset;
            table[index].p_filesz = table.size() * sizeof(Elf64_Phdr);
            table[index].p_memsz = table[index].p_filesz;
        }
        return table;
    }

    const Excerpt& excerpt_;
    const Module& module_;
    Numbering sections_;
    Numbering symbols_;
    Bytes names_{std::byte{0}};
    std::unordered_map<SectionIndex, std::uint32_t> name_offsets_;
    std::vector<Elf64_Sym> symbol_table_;
    std::uint32_t after_locals_ = 0;
};

} // namespace

Bytes write_cubin(const Excerpt& excerpt) {
    return CubinWriter(excerpt).write();
}

} // namespace smscope::twin
