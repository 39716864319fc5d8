#include "gpu/cuda/twin/rewrite/rewrite.h"

#include "gpu/cuda/twin/code/operations.h"
#include "gpu/cuda/twin/code/weave.h"
#include "gpu/cuda/twin/cubin/lines.h"
#include "gpu/cuda/twin/rewrite/linkage.h"
#include "gpu/cuda/twin/rewrite/parameters.h"
#include "gpu/cuda/twin/rewrite/phase_reads.h"

#include <algorithm>

namespace smscope::twin {
namespace {

/// Keeps a record's size, and the offsets into it, far from overflowing.
constexpr std::uint32_t largest_stamp_budget = 1 << 20;
/// A recursive kernel's stack is declared as larger than any can be.
constexpr std::uint32_t largest_stack_bytes = 1 << 19;

/// A site is named by the first line, in the source, of the kernel's own code that lies in it.
void name_sites(SitePlan& plan, const std::vector<SourceLine>& lines) {
    for (std::size_t index = 0; index < plan.sites.size(); ++index) {
        const SourceLine* best = nullptr;
        for (const Run& run : plan.site_code[index]) {
            auto row =
                std::ranges::upper_bound(lines, run.begin * instruction_bytes, {}, &SourceLine::code_offset);
            row -= row == lines.begin() ? 0 : 1;
            for (; row != lines.end() && row->code_offset < run.end * instruction_bytes; ++row) {
                if (row->line > 0 && (best == nullptr || std::tie(row->inlined, row->line) <
                                                             std::tie(best->inlined, best->line))) {
                    best = &*row;
                }
            }
        }
        if (best != nullptr) {
            plan.sites[index].file = best->file;
            plan.sites[index].line = best->line;
        }
    }
}

class Rewriter {
public:
    Rewriter(const Module& module, SymbolIndex kernel, const Options& options)
        : architecture_(find_architecture(module.architecture())), options_(options), excerpt_(module),
          kernel_(kernel), text_(module.symbol(kernel).entry.st_shndx) {}

    Twin rewrite() {
        const Linkage linkage = link_kernel(excerpt_, architecture_, text_, options_);
        ParameterList parameters = add_parameter(excerpt_, architecture_, text_, linkage.has_phases);
        const std::uint32_t added_offset = parameters.bank_offset + parameters.added.offset;
        if (linkage.has_phases) {
            PhaseReads(excerpt_.module(), architecture_)
                .redirect(excerpt_, added_offset + offsetof(AddedParameter, phases));
        }
        code_ = read_all<Instruction>(text().bytes);
        require_well_formed(!code_.empty() && excerpt_.symbols().at(kernel_).entry.st_value == 0,
                            "it has no entry");
        const FlowHints hints = flow_hints();

        SitePlan sites;
        if (options_.depth == Depth::loops) {
            sites = plan_sites(architecture_, code_, hints, pinned_instructions());
        }
        const unsigned registers = register_count();
        require_well_formed(registers <= zero_register, "it has too many registers");
        const Scratch scratch = choose_scratch(
            architecture_, code_,
            {.registers = registers, .calls_out = linkage.calls_out, .has_sites = !sites.sites.empty()});
        if (scratch.borrowed && !sites.sites.empty() && !reserve_stack(scratch.scoreboard)) {
            sites = {.left_out = static_cast<std::uint32_t>(sites.left_out + sites.sites.size())};
        }

        const std::uint32_t budget =
            sites.sites.empty() ? 0 : std::clamp(options_.stamp_budget, 1U, largest_stamp_budget);
        const auto rank = [](std::uint8_t asked) { return std::clamp<std::uint8_t>(asked, 1, 3); };
        const StubPlan plan{.architecture = &architecture_,
                            .scratch = scratch,
                            .ranks = {rank(options_.ranks.grid), rank(options_.ranks.block)},
                            .layout = {.stamp_budget = budget, .depth = options_.depth},
                            .parameter_offset = added_offset};
        replace_code(weave(code_, plan, hints, sites.detours));
        register_count() = scratch.registers;
        if (text().header.sh_info > text_symbol_mask) {
            text().header.sh_info = scratch.registers << text_registers_shift | kernel_;
        }
        if (architecture_.announces_block_z && plan.ranks.grid == 3) {
            ensure_attribute({.format = Attribute::Format::flag, .id = AttributeId::uses_block_z});
        }
        if (!sites.sites.empty()) {
            name_sites(sites, source_lines(excerpt_.module(), kernel_));
        }

        return {.image = write_cubin(excerpt_),
                .parameters = std::move(parameters.original),
                .added = parameters.added,
                .constants = linkage.constants,
                .depth = options_.depth,
                .stamp_budget = budget,
                .sites = std::move(sites.sites),
                .sites_left_out = sites.left_out,
                .has_phases = linkage.has_phases,
                .original_registers = registers,
                .registers = scratch.registers};
    }

private:
    Piece& text() { return excerpt_.pieces().at(text_); }
    Attributes& attributes() { return excerpt_.only(text_, Role::attributes).attributes; }

    Attribute& ensure_attribute(const Attribute& otherwise) {
        Attribute* found = find_attribute(attributes(), otherwise.id);
        return found != nullptr ? *found : attributes().emplace_back(otherwise);
    }

    std::uint32_t& register_count() {
        Attribute* count = excerpt_.function_attribute(kernel_, AttributeId::registers);
        require_well_formed(count != nullptr, "it does not say how many registers it has");
        return count->words[1];
    }

    [[nodiscard]] Position position_of(std::uint64_t offset) const {
        require_well_formed(offset % instruction_bytes == 0 && offset / instruction_bytes < code_.size(),
                            "an offset names no instruction");
        return offset / instruction_bytes;
    }

    FlowHints flow_hints() {
        FlowHints hints;
        for (const Attribute& attribute : attributes()) {
            if (attribute.id != AttributeId::indirect_branches) {
                continue;
            }
            for (const IndirectBranch& branch : indirect_branches(attribute)) {
                for (const std::uint32_t target : branch.targets) {
                    hints.indirect_targets[position_of(branch.offset)].push_back(position_of(target));
                }
            }
        }
        for (const SymbolIndex index : text().source->symbols) {
            const Symbol& symbol = excerpt_.symbols().at(index);
            if (symbol.type() == STT_FUNC) {
                hints.functions.insert(position_of(symbol.entry.st_value));
            }
        }
        return hints;
    }

    /// Those that the driver may look at or patch.
    std::set<Position> pinned_instructions() {
        std::set<Position> pinned;
        for (Attribute& attribute : attributes()) {
            if (attribute.id != AttributeId::indirect_branches) {
                visit_code_offsets(attribute,
                                   [&](std::uint32_t offset) { pinned.insert(position_of(offset)); });
            }
        }
        for (const Piece* table : excerpt_.attached(text_, Role::relocations)) {
            for (const Relocation& relocation : table->relocations) {
                pinned.insert(position_of(relocation.offset));
            }
        }
        pinned.insert(0); // It sets the stack pointer.
        return pinned;
    }

    /// Makes room below the stack pointer for what inner stubs borrow, if the kernel keeps an ordinary stack.
    bool reserve_stack(Scoreboard scoreboard) {
        Instruction& first = code_.front();
        const std::optional<ConstantRead> read = constant_read(first);
        const bool sets_pointer = read && read->bank == 0 &&
                                  read->offset == architecture_.constants.stack_top &&
                                  first.get(field::destination) == stack_pointer;
        const bool stores_below = std::ranges::any_of(code_, [](Instruction instruction) {
            const bool backwards =
                instruction.get(field::address_offset) >> (field::address_offset.bits - 1) != 0;
            return operation_of(instruction) == op::store_local &&
                   instruction.get(field::source_a) == stack_pointer && backwards;
        });
        Attribute* stack = excerpt_.function_attribute(kernel_, AttributeId::stack_bytes);
        if (!sets_pointer || stores_below || stack == nullptr || stack->words[1] > largest_stack_bytes) {
            return false;
        }
        stack->words[1] += stub_stack_bytes;
        // A kernel that never uses its stack never waits for the pointer.
        if (operation_of(first) == op::load_constant && first.get(field::write_scoreboard) == no_scoreboard) {
            first.set(field::write_scoreboard, scoreboard);
        }
        return true;
    }

    /// Puts the new code in place, and moves all that points into the old.
    void replace_code(const WovenCode& woven) {
        const std::uint32_t shift = woven.shift * instruction_bytes;
        text().bytes.clear();
        append_all(text().bytes, woven.code);

        for (Attribute& attribute : attributes()) {
            visit_code_offsets(attribute, [&](std::uint32_t& offset) { offset += shift; });
        }
        std::vector<std::uint32_t>& exits = ensure_attribute({.id = AttributeId::exits}).words;
        exits.clear();
        for (const Position exit : woven.exits) {
            exits.push_back(exit * instruction_bytes);
        }

        for (Piece* table : excerpt_.attached(text_, Role::relocations)) {
            for (Relocation& relocation : table->relocations) {
                relocation.offset = position_of(relocation.offset) * instruction_bytes + shift;
                const Elf64_Sym& symbol = excerpt_.symbols().at(relocation.symbol).entry;
                if (symbol.st_shndx == text_ && symbol.st_value == 0) {
                    relocation.addend =
                        position_of(relocation.addend.value_or(0)) * instruction_bytes + shift;
                }
            }
        }

        const std::uint64_t kept_bytes = text().bytes.size();
        for (const SymbolIndex index : text().source->symbols) {
            Elf64_Sym& symbol = excerpt_.symbols().at(index).entry;
            if (index == kernel_) {
                symbol.st_size = kept_bytes;
            } else if (symbol.st_value != 0) {
                const bool is_last = symbol.st_value + symbol.st_size == code_.size() * instruction_bytes;
                symbol.st_value += shift;
                symbol.st_size = is_last ? kept_bytes - symbol.st_value : symbol.st_size;
            }
        }
    }

    const Architecture& architecture_;
    const Options& options_;
    Excerpt excerpt_;
    SymbolIndex kernel_;
    SectionIndex text_;
    Code code_; ///< The kernel's own.
};

} // namespace

Twin rewrite(const Module& module, SymbolIndex kernel, const Options& options) {
    return Rewriter(module, kernel, options).rewrite();
}

} // namespace smscope::twin
