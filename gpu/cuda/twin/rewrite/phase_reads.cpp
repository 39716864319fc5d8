#include "gpu/cuda/twin/rewrite/phase_reads.h"

#include "gpu/cuda/twin/code/operations.h"
#include "gpu/cuda/twin/phase_log.h"
#include "gpu/cuda/twin/refusal.h"

#include <algorithm>

namespace smscope::twin {

PhaseReads::PhaseReads(const Module& module, const Architecture& architecture)
    : module_(module), architecture_(architecture) {
    const std::optional<SectionIndex> bank = module.find_section(Role::user_constants);
    if (!bank) {
        return;
    }
    for (const SymbolIndex index : module.section(*bank).symbols) {
        const Symbol& symbol = module.symbol(index);
        // No read is wider than this alignment, so none takes in a neighbour.
        if (symbol.entry.st_size == sizeof(PhaseLog) && symbol.entry.st_value % sizeof(PhaseLog) == 0 &&
            symbol.name.find(phase_log_symbol) != std::string_view::npos) {
            variables_.push_back(symbol.entry.st_value);
        }
    }
}

std::optional<std::uint32_t> PhaseReads::offset_read_by(Instruction instruction) const {
    const std::optional<ConstantRead> read = variables_.empty() ? std::nullopt : constant_read(instruction);
    if (!read || read->bank != user_constants_bank || read->indexed) {
        return std::nullopt;
    }
    const std::uint32_t offset = read->offset % sizeof(PhaseLog);
    if (std::ranges::count(variables_, read->offset - offset) == 0) {
        return std::nullopt;
    }
    // In other operations, the bits that look like a read may mean something else. Were one a read after all,
    // the kernel would take part of a log from its parameter, and the rest from the variable.
    const Kind kind = kind_of(architecture_, instruction);
    const unsigned operation = operation_of(instruction);
    if (kind != Kind::arithmetic && kind != Kind::uniform && operation != op::load_constant &&
        operation != op::load_uniform_constant) {
        refuse(Reason::unusual_instruction,
               "opcode " + hex(instruction.get(field::opcode)) + " may read the log of phases");
    }
    return offset;
}

bool PhaseReads::are_in_any_kernel() const {
    const auto is_read = [&](Instruction instruction) { return offset_read_by(instruction).has_value(); };
    return !variables_.empty() && std::ranges::any_of(module_.kernels(), [&](const auto& kernel) {
        const Section& text = module_.section(module_.symbol(kernel.second).entry.st_shndx);
        return std::ranges::any_of(read_all<Instruction>(text.bytes), is_read);
    });
}

void PhaseReads::redirect(Excerpt& excerpt, std::uint32_t offset) const {
    for (auto& [index, piece] : excerpt.pieces()) {
        if (piece.role() != Role::text) {
            continue;
        }
        for (std::size_t at = 0; at < piece.bytes.size(); at += instruction_bytes) {
            auto instruction = read_at<Instruction>(piece.bytes, at);
            if (const std::optional<std::uint32_t> member = offset_read_by(instruction)) {
                set_constant_read(instruction, {.bank = 0, .offset = offset + *member});
                write_at(piece.bytes, at, instruction);
            }
        }
    }
}

} // namespace smscope::twin
