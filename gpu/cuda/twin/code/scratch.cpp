#include "gpu/cuda/twin/code/scratch.h"

#include "gpu/cuda/twin/code/operations.h"
#include "gpu/cuda/twin/cubin/bytes.h"

#include <algorithm>
#include <numeric>

namespace smscope::twin {
namespace {

constexpr unsigned hardware_registers = 2; ///< The last of a thread's registers are not the program's.
constexpr unsigned register_unit = 8;
constexpr unsigned fewest_registers = 24; ///< That setmaxnreg may leave a warp, or that a callee may assume.
constexpr unsigned arithmetic_cycles = 15;
constexpr unsigned matrix_cycles = 45;

/// A bit for each pair of registers.
using Pairs = std::bitset<128>;

/// An operand of several registers starts at a multiple of their number, or of 4 if they are more.
Pairs operand_pairs(Instruction instruction, Field where, unsigned widest) {
    const unsigned first = instruction.get(where);
    if (first == zero_register) {
        return {};
    }
    const unsigned pairs = first % 4 == 0 ? std::max(widest / 2, 1U) : 1;
    return Pairs().set() >> (Pairs().size() - pairs) << first / 2;
}

unsigned widest_operand(Instruction instruction) {
    switch (operation_of(instruction)) {
    case op::dense_double_matrix:
        return 16;
    case op::wide_load_global:
    case op::wide_store_global:
        return 8;
    case op::load_tensor_memory:
    case op::store_tensor_memory:
        return 128;
    default:
        return 4;
    }
}

/// The pairs that a queued instruction may still use once all its scoreboards are free. Every field that can
/// hold a register is taken for one.
struct Untracked {
    Pairs read;
    Pairs written;
};

Untracked untracked_pairs(Instruction instruction, Kind kind) {
    const bool queued = kind == Kind::load || kind == Kind::store;
    if (!queued || instruction.get(field::write_scoreboard) != no_scoreboard) {
        return {};
    }
    const unsigned widest = widest_operand(instruction);
    const auto pairs = [&](Field where) { return operand_pairs(instruction, where, widest); };
    Untracked untracked;
    if (kind == Kind::load) {
        untracked.written = pairs(field::destination);
        if (untracked.written.any()) {
            untracked.written |= pairs(field::source_c); // Textures and wide loads have a second destination.
        }
    }
    if (instruction.get(field::read_scoreboard) == no_scoreboard) {
        untracked.read = pairs(field::destination) | pairs(field::source_a) | pairs(field::source_b) |
                         pairs(field::source_c);
    }
    return untracked;
}

/// Nothing can wait for a warpgroup's multiplication but the whole group, so its registers are never
/// borrowed.
Pairs warpgroup_pairs(Instruction instruction) {
    constexpr unsigned widest_accumulator = 128;
    constexpr Field sparse_metadata{40, 8};
    Pairs pairs = operand_pairs(instruction, field::destination, widest_accumulator) |
                  operand_pairs(instruction, field::source_c, widest_accumulator) |
                  operand_pairs(instruction, sparse_metadata, 1);
    if (instruction.get(field::form) != immediate_form) {
        pairs |= operand_pairs(instruction, field::source_a, 4);
    }
    return pairs;
}

/// The two pairs below `limit` that need the fewest scoreboards added.
std::array<Pair, 2> cheapest_pairs(const Architecture& architecture, const Code& code, unsigned limit) {
    Pairs forbidden = 1; // The stack pointer's.
    Pairs shuffled;
    std::vector<std::size_t> costs(std::min<std::size_t>(limit / 2, forbidden.size() - 1));
    for (const Instruction instruction : code) {
        const Kind kind = kind_of(architecture, instruction);
        if (kind == Kind::warpgroup) {
            forbidden |= warpgroup_pairs(instruction);
        } else if (operation_of(instruction) == op::shuffle) {
            shuffled |= operand_pairs(instruction, field::source_a, 1);
        }
        const Untracked untracked = untracked_pairs(instruction, kind);
        const Pairs used = untracked.read | untracked.written;
        for (std::size_t pair = 0; used.any() && pair < costs.size(); ++pair) {
            costs[pair] += used[pair] ? 1 : 0;
        }
    }

    std::vector<unsigned> choices(costs.size());
    std::iota(choices.begin(), choices.end(), 0);
    std::erase_if(choices, [&](unsigned pair) { return forbidden[pair]; });
    if (choices.size() < 2) {
        refuse(Reason::no_safe_registers, "");
    }
    // To shuffle from a lane that has left is undefined, but programs do, and get what it left there.
    std::ranges::stable_sort(choices, {},
                             [&](unsigned pair) { return std::pair(shuffled.test(pair), costs[pair]); });
    return {Pair{static_cast<Register>(choices[0] * 2)}, Pair{static_cast<Register>(choices[1] * 2)}};
}

Scoreboard least_used_scoreboard(const Code& code) {
    std::array<std::size_t, no_scoreboard + 1> uses{};
    for (const Instruction instruction : code) {
        ++uses[instruction.get(field::read_scoreboard)];
        ++uses[instruction.get(field::write_scoreboard)];
    }
    // Asynchronous copies hold scoreboard 0 for long, however few they are.
    return std::min_element(uses.begin() + 1, uses.begin() + scoreboard_count) - uses.begin();
}

/// Gives a scoreboard to whatever may use the borrowed pairs, and notes what a stub must then wait for. A
/// scoreboard is a counter, so the kernel's own waits for it can only become longer.
void track_borrowed(const Architecture& architecture, Code& code, Scratch& scratch) {
    const Pairs borrowed = Pairs().set(scratch.record.low / 2).set(scratch.value.low / 2);
    scratch.busy_cycles = arithmetic_cycles;
    for (Instruction& instruction : code) {
        const Kind kind = kind_of(architecture, instruction);
        const Untracked untracked = untracked_pairs(instruction, kind);
        if ((untracked.written & borrowed).any()) {
            instruction.set(field::write_scoreboard, scratch.scoreboard);
        } else if ((untracked.read & borrowed).any()) {
            instruction.set(field::read_scoreboard, scratch.scoreboard);
        }
        if (kind != Kind::other && kind != Kind::uniform) {
            scratch.busy_scoreboards |= 1U << instruction.get(field::read_scoreboard);
            scratch.busy_scoreboards |= 1U << instruction.get(field::write_scoreboard);
        }
        if (kind == Kind::matrix || architecture.queues_halves) {
            scratch.busy_cycles = matrix_cycles;
        }
    }
    scratch.busy_scoreboards &= (1U << scoreboard_count) - 1;
}

} // namespace

Scratch choose_scratch(const Architecture& architecture, Code& code, const RegisterUse& use) {
    const bool resizes = std::ranges::any_of(
        code, [](Instruction instruction) { return operation_of(instruction) == op::set_register_count; });
    const bool count_is_all = !resizes && !use.calls_out;
    const unsigned used = std::max(use.registers, hardware_registers) - hardware_registers;

    Scratch scratch{.scoreboard = least_used_scoreboard(code)};
    const unsigned first_unused = std::max<unsigned>(round_up(used, 2), entry_registers);
    const unsigned with_own = first_unused + (use.has_sites ? 6 : 4) + hardware_registers;
    const unsigned at_no_cost =
        std::max<unsigned>(round_up(use.registers, register_unit), architecture.free_registers);
    if (count_is_all && with_own <= std::min<unsigned>(at_no_cost, zero_register)) {
        scratch.record.low = first_unused;
        scratch.value.low = first_unused + 2;
        scratch.slot.low = use.has_sites ? first_unused + 4 : first_unused;
        scratch.registers = with_own;
        return scratch;
    }

    scratch.borrowed = true;
    scratch.registers = std::max(use.registers, fewest_registers);
    const unsigned limit = count_is_all ? used : fewest_registers - hardware_registers;
    const auto [record, value] = cheapest_pairs(architecture, code, limit);
    scratch.record = record;
    scratch.slot = record;
    scratch.value = value;
    track_borrowed(architecture, code, scratch);
    return scratch;
}

} // namespace smscope::twin
