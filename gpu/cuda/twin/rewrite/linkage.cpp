#include "gpu/cuda/twin/rewrite/linkage.h"

#include "gpu/cuda/twin/code/operations.h"
#include "gpu/cuda/twin/rewrite/phase_reads.h"

#include <algorithm>
#include <set>

namespace smscope::twin {
namespace {

constexpr unsigned address_table_bank = 4;
constexpr std::uint32_t widest_constant_read = 16;

/// Each has the name that cuobjdump prints, less its R_CUDA_.
enum RelocationType : std::uint32_t {
    address_in_data = 0x02,         // 64
    generic_address_in_data = 0x04, // G64
    address_low_half = 0x38,        // ABS32_LO_32
    address_high_half = 0x39,       // ABS32_HI_32
    call_target = 0x3a,             // ABS47_34
    split_call_target = 0x4b,       // ABS55_16_34
};

/// The driver supplies these, and they keep nothing in the module.
constexpr std::string_view driver_functions[] = {"vprintf", "malloc", "free", "__assertfail"};

class Linker {
public:
    Linker(Excerpt& excerpt, const Architecture& architecture, const Options& options)
        : excerpt_(excerpt), module_(excerpt.module()), architecture_(architecture), options_(options),
          phase_reads_(module_, architecture) {}

    Linkage link(SectionIndex kernel) {
        kernel_ = kernel;
        functions_.push_back(kernel);
        // NOLINTNEXTLINE(modernize-loop-convert): the list grows as calls are found.
        for (std::size_t done = 0; done < functions_.size(); ++done) {
            link_function(functions_[done]);
        }
        link_address_table();
        link_user_constants();
        return linkage_;
    }

private:
    void link_function(SectionIndex text) {
        excerpt_.add_function(text);
        const Code code = read_all<Instruction>(module_.section(text).bytes);
        const Attribute* system_calls =
            find_attribute(excerpt_.only(text, Role::attributes).attributes, AttributeId::system_calls);
        for (Position at = 0; at < code.size(); ++at) {
            const bool is_system_call = system_calls != nullptr &&
                                        operation_of(code[at]) == op::absolute_call &&
                                        std::ranges::count(system_calls->words, at * instruction_bytes) > 0;
            check_instruction(code[at], text, is_system_call);
            if (phase_reads_.offset_read_by(code[at])) {
                linkage_.has_phases = true;
            } else if (const auto read = constant_read(code[at])) {
                note_constant_read(*read);
            }
        }
        resolve_relocations(text);
        for (const SectionIndex other : module_.section(text).attached) {
            resolve_relocations(other);
        }
    }

    void check_instruction(Instruction instruction, SectionIndex text, bool is_system_call) {
        if (kind_of(architecture_, instruction) == Kind::unknown) {
            refuse(Reason::unusual_instruction, "opcode " + hex(instruction.get(field::opcode)));
        }
        if (operation_of(instruction) == op::exit) {
            // Only a plain one, and only the kernel's own, leads to the exit stub.
            instruction.set(field::guard, 0).set(field::condition, 0).set(field::schedule, 0);
            if (text != kernel_ ||
                instruction != Instruction{.low = op::exit | immediate_form << field::form.first}) {
                refuse(Reason::unusual_instruction, "an EXIT in " + std::string(module_.section(text).name));
            }
        }
        if (operation_of(instruction) == op::absolute_call) {
            linkage_.calls_out = true;
            // Such a pointer leads into the original's code, which would then read the twin's constant banks.
            if (instruction.get(field::form) != immediate_form && !is_system_call &&
                module_.has_separate_functions()) {
                refuse(Reason::function_address, "a call through a pointer");
            }
        }
    }

    void note_constant_read(const ConstantRead& read) {
        if (read.bank == user_constants_bank) {
            reads_user_constants_ = true;
        } else if (read.bank == address_table_bank) {
            reads_any_address_ |= read.indexed;
            address_reads_.insert(read.offset);
        } else if (read.bank == 0 && !read.indexed) {
            takes_constants_address_ |=
                read.offset / 8 == architecture_.constants.user_constants_address / 8U;
        }
    }

    void link_address_table() {
        const auto table = module_.find_section(Role::address_table);
        if (!table || address_reads_.empty()) {
            return;
        }
        excerpt_.add_section(*table);
        for (const SectionIndex relocations : module_.section(*table).attached) {
            // The table serves the whole module, and other kernels' entries must not count against this one.
            std::erase_if(excerpt_.add_section(relocations).relocations, [&](const Relocation& entry) {
                const auto read = address_reads_.upper_bound(entry.offset + 7);
                const bool is_read =
                    read != address_reads_.begin() && *std::prev(read) + widest_constant_read > entry.offset;
                return !is_read && !reads_any_address_;
            });
        }
        resolve_relocations(*table);
    }

    void link_user_constants() {
        const auto bank = module_.find_section(Role::user_constants);
        if (!bank || !(reads_user_constants_ || takes_constants_address_)) {
            return;
        }
        // A pointer into the twin's bank could outlive the launch, and would differ from the original's.
        if (takes_constants_address_ || !options_.copies_constants) {
            refuse(Reason::reads_constants, takes_constants_address_ ? "it takes the data's address" : "");
        }
        const Section& section = module_.section(*bank);
        for (const SymbolIndex index : section.symbols) {
            const Symbol& variable = module_.symbol(index);
            if (const auto address = try_address_of(variable)) {
                linkage_.constants = {.source = *address - variable.entry.st_value,
                                      .bytes = static_cast<std::uint32_t>(section.bytes.size())};
                break;
            }
        }
        if (!linkage_.constants) {
            refuse(Reason::reads_constants, "the data's address could not be found");
        }
        excerpt_.add_section(*bank);
        excerpt_.add_new_symbol({constants_symbol,
                                 {.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT),
                                  .st_shndx = static_cast<Elf64_Section>(*bank),
                                  .st_size = section.bytes.size()}});
    }

    void resolve_relocations(SectionIndex owner) {
        for (Piece* table : excerpt_.attached(owner, Role::relocations)) {
            std::erase_if(table->relocations, [&](const Relocation& one) { return resolve(one, owner); });
        }
    }

    /// Returns whether it is done with. If not, the driver applies it to the twin.
    bool resolve(const Relocation& relocation, SectionIndex owner) {
        const Symbol& symbol = module_.symbol(relocation.symbol);
        const SectionIndex home = symbol.entry.st_shndx;
        const Role role = module_.section(home).role;
        const bool is_call = relocation.type == call_target || relocation.type == split_call_target;
        const bool in_code =
            is_call || relocation.type == address_low_half || relocation.type == address_high_half;
        const bool in_data = relocation.type == address_in_data || relocation.type == generic_address_in_data;
        if (!(module_.section(owner).role == Role::text ? in_code : in_data)) {
            refuse(Reason::unknown_relocation, "type " + hex(relocation.type));
        }

        if (role == Role::variables && !is_call) {
            write_address(excerpt_.pieces().at(owner).bytes, relocation, symbol);
            return true;
        }
        if (role == Role::text) {
            const bool is_return_address = home == owner && !is_call && relocation.addend.value_or(0) > 0;
            const bool calls_function = is_call && home != kernel_;
            if (!is_return_address && !calls_function) {
                refuse(Reason::function_address, symbol.name);
            }
            if (std::ranges::count(functions_, home) == 0) {
                functions_.push_back(home);
            }
        } else if (role == Role::user_constants) {
            refuse(Reason::reads_constants, "it takes the data's address");
        } else if (symbol.name.starts_with("cuda") || symbol.name.starts_with("__cudaCDP") ||
                   symbol.name.starts_with("cnp")) {
            refuse(Reason::launches_kernels, symbol.name);
        } else if (symbol.is_defined() || std::ranges::count(driver_functions, symbol.name) == 0) {
            refuse(Reason::unknown_relocation, symbol.name);
        }
        excerpt_.add_symbol(relocation.symbol);
        return false;
    }

    void write_address(Bytes& bytes, const Relocation& relocation, const Symbol& variable) {
        const std::optional<std::uint64_t> address = try_address_of(variable);
        if (!address) {
            refuse(Reason::unresolved_variable, variable.name);
        }
        if (relocation.type == address_in_data || relocation.type == generic_address_in_data) {
            const auto in_place = read_at<std::int64_t>(bytes, relocation.offset);
            write_at(bytes, relocation.offset, *address + relocation.addend.value_or(in_place));
            return;
        }
        auto instruction = read_at<Instruction>(bytes, relocation.offset);
        if (!relocation.addend && instruction.get(field::immediate) != 0) {
            refuse(Reason::unknown_relocation, "half of an offset from " + std::string(variable.name));
        }
        const std::uint64_t value = *address + relocation.addend.value_or(0);
        instruction.set(field::immediate, relocation.type == address_high_half ? value >> 32 : value);
        write_at(bytes, relocation.offset, instruction);
    }

    [[nodiscard]] std::optional<std::uint64_t> try_address_of(const Symbol& variable) const {
        if (!options_.address_of || variable.type() != STT_OBJECT ||
            !module_.names_one_variable(variable.name)) {
            return std::nullopt;
        }
        return options_.address_of(std::string(variable.name));
    }

    Excerpt& excerpt_;
    const Module& module_;
    const Architecture& architecture_;
    const Options& options_;
    PhaseReads phase_reads_;
    SectionIndex kernel_ = 0;
    std::vector<SectionIndex> functions_;
    std::set<std::uint64_t> address_reads_;
    bool reads_any_address_ = false;
    bool reads_user_constants_ = false;
    bool takes_constants_address_ = false;
    Linkage linkage_;
};

} // namespace

Linkage link_kernel(Excerpt& excerpt, const Architecture& architecture, SectionIndex text,
                    const Options& options) {
    return Linker(excerpt, architecture, options).link(text);
}

} // namespace smscope::twin
