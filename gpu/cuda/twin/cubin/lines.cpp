// .debug_line is a series of programs in DWARF 2 or 3. Each has a list of files, and a sequence of rows for
// each function, which starts by setting the address. That address's relocation names the function.

#include "gpu/cuda/twin/cubin/lines.h"

#include <algorithm>

namespace smscope::twin {
namespace {

class DwarfReader {
public:
    DwarfReader(ByteView bytes, std::uint64_t offset) : bytes_(bytes), offset_(offset) {}

    [[nodiscard]] std::uint64_t offset() const { return offset_; }
    void seek(std::uint64_t offset) { offset_ = offset; }

    template <class T>
    T fixed() {
        offset_ += sizeof(T);
        return read_at<T>(bytes_, offset_ - sizeof(T));
    }
    std::string_view string() {
        const std::string_view text = string_at(bytes_, offset_);
        offset_ += text.size() + 1;
        return text;
    }
    std::uint64_t unsigned_number() { return number().first; }
    std::uint64_t signed_number() {
        const auto [value, bits] = number();
        const std::uint64_t sign = std::uint64_t{1} << (bits - 1);
        return (value ^ sign) - sign;
    }

private:
    /// A LEB128 number, and how many bits it has.
    std::pair<std::uint64_t, unsigned> number() {
        std::uint64_t value = 0;
        for (unsigned bits = 0;; bits += 7) {
            require_well_formed(bits < 63, "a number is too long");
            const auto byte = fixed<std::uint8_t>();
            value |= std::uint64_t{byte & 0x7fU} << bits;
            if (byte < 0x80) {
                return {value, bits + 7};
            }
        }
    }

    ByteView bytes_;
    std::uint64_t offset_;
};

struct LineProgram {
    std::uint8_t address_unit = 1;
    std::int8_t line_base = 0;
    std::uint8_t line_range = 1;
    std::uint8_t first_special = 1;
    std::vector<std::uint8_t> operand_counts;
    std::vector<std::string_view> files;
};

/// Reads the header of the program that holds `offset`.
LineProgram program_around(ByteView section, std::uint64_t offset) {
    std::uint64_t start = 0;
    for (std::uint64_t next = 0; next <= offset;
         next += 4 + std::uint64_t{read_at<std::uint32_t>(section, next)}) {
        start = next;
    }
    DwarfReader reader(section, start + 4);
    require_well_formed(reader.fixed<std::uint16_t>() <= 3, "the DWARF is too new");
    reader.fixed<std::uint32_t>(); // The header's length.

    LineProgram program;
    program.address_unit = reader.fixed<std::uint8_t>();
    reader.fixed<std::uint8_t>(); // Whether rows start as statements.
    program.line_base = reader.fixed<std::int8_t>();
    program.line_range = std::max<std::uint8_t>(reader.fixed<std::uint8_t>(), 1);
    program.first_special = reader.fixed<std::uint8_t>();
    for (unsigned opcode = 1; opcode < program.first_special; ++opcode) {
        program.operand_counts.push_back(reader.fixed<std::uint8_t>());
    }
    while (!reader.string().empty()) {
        // A folder.
    }
    for (std::string_view file = reader.string(); !file.empty(); file = reader.string()) {
        program.files.push_back(file.substr(file.rfind('/') + 1));
        reader.unsigned_number(); // Its folder, time and size.
        reader.unsigned_number();
        reader.unsigned_number();
    }
    return program;
}

enum LineOpcode : std::uint8_t {
    extended = 0,
    add_row = 1,
    advance_address = 2,
    advance_line = 3,
    set_file = 4,
    advance_address_most = 8,
    advance_address_fixed = 9,
};
enum ExtendedLineOpcode : std::uint8_t { end_sequence = 1, nvidia_inlined_call = 0x90 };

/// Runs a sequence from just after its first address.
std::vector<SourceLine> run_sequence(const LineProgram& program, DwarfReader reader) {
    std::vector<SourceLine> rows;
    SourceLine row{.line = 1};
    std::uint64_t file = 1;
    const auto add = [&] {
        row.file = file - 1 < program.files.size() ? program.files[file - 1] : "";
        rows.push_back(row);
    };
    const auto step_of = [&](unsigned opcode) {
        return (opcode - program.first_special) / program.line_range * program.address_unit;
    };

    while (true) {
        const auto opcode = reader.fixed<std::uint8_t>();
        if (opcode >= program.first_special) {
            row.code_offset += step_of(opcode);
            row.line += program.line_base + (opcode - program.first_special) % program.line_range;
            add();
            continue;
        }
        switch (opcode) {
        case extended: {
            const std::uint64_t length = reader.unsigned_number();
            const std::uint64_t end = reader.offset() + length;
            const auto operation = reader.fixed<std::uint8_t>();
            if (operation == end_sequence) {
                return rows;
            }
            if (operation == nvidia_inlined_call) {
                row.inlined = reader.unsigned_number() != 0; // The row that made the call.
            }
            reader.seek(end);
            break;
        }
        case add_row:
            add();
            break;
        case advance_address:
            row.code_offset += reader.unsigned_number() * program.address_unit;
            break;
        case advance_line:
            row.line += reader.signed_number();
            break;
        case set_file:
            file = reader.unsigned_number();
            break;
        case advance_address_most:
            row.code_offset += step_of(255);
            break;
        case advance_address_fixed:
            row.code_offset += reader.fixed<std::uint16_t>();
            break;
        default:
            for (unsigned left = program.operand_counts[opcode - 1]; left > 0; --left) {
                reader.unsigned_number();
            }
        }
    }
}

} // namespace

std::vector<SourceLine> source_lines(const Module& module, SymbolIndex function) try {
    for (const SectionIndex index : module.module_sections()) {
        const Section& lines = module.section(index);
        if (lines.name != ".debug_line") {
            continue;
        }
        for (const SectionIndex table : lines.attached) {
            for (const Relocation& address : module.relocations(table)) {
                if (address.symbol == function && address.addend.value_or(0) == 0) {
                    return run_sequence(program_around(lines.bytes, address.offset),
                                        DwarfReader(lines.bytes, address.offset + sizeof(std::uint64_t)));
                }
            }
        }
    }
    return {};
} catch (const Refusal&) {
    return {};
}

} // namespace smscope::twin
