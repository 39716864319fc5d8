#include "gpu/cuda/twin/code/assembler.h"

#include <algorithm>

namespace smscope::twin {
namespace {

// Each with no operands and no schedule. They are the same on every architecture.
namespace encoding {
constexpr Instruction cs2r_globaltimer{0x805, 0x15200};
constexpr Instruction iadd3{0x210, 0x07ffe0ff};
constexpr Instruction iadd3_value{0x810, 0x07ffe0ff};
constexpr Instruction lop3_or_to_p0{0xff0212, 0x0780fe00};
constexpr Instruction shf_right_value{0xff000819, 0x11600};
constexpr Instruction imad{0x224, 0x078e0200};
constexpr Instruction imad_value{0x824, 0x078e0200};
constexpr Instruction imad_wide_value{0x825, 0x078e0000};
constexpr Instruction nop{0x918, 0};
constexpr Instruction s2r{0x919, 0};
constexpr Instruction bra{0x947, 0x03800000};
constexpr Instruction exit{0x94d, 0x03800000};
constexpr Instruction ldc{0xff000b82, 0x800};
constexpr Instruction ldc_64{0xff000b82, 0xa00};
constexpr Instruction ldl_64{0x983, 0x100a00};
constexpr Instruction stl_64{0x387, 0x100a00};
// These forms take no memory descriptor, which would lie in a uniform register.
constexpr Instruction ldg_64{0x381, 0x1e0b00};
constexpr Instruction stg_64{0x386, 0x100b00};

constexpr Field special_register{72, 8};
constexpr Field on_any_lane{84, 1};
constexpr unsigned whole_warp_branch = 1;
constexpr unsigned value_form = 4;
} // namespace encoding

constexpr unsigned longest_stall = 15;
constexpr unsigned longest_stall_without_yield = 11;
constexpr unsigned scoreboard_delay = 2; ///< An instruction's scoreboard is not yet held a cycle after it.
constexpr unsigned predicate_latency = 14;
constexpr unsigned branch_stall = 5;
constexpr unsigned timer_stall = 6;

Instruction with_operands(Instruction instruction, Register to, Register a) {
    return instruction.set(field::destination, to).set(field::source_a, a);
}

void set_stall(Instruction& instruction, unsigned cycles) {
    instruction.set(field::stall, cycles).set(field::keep_issuing, cycles <= longest_stall_without_yield);
}

Instruction unscheduled(Instruction instruction, Predicate guard = always) {
    instruction.set(field::read_scoreboard, no_scoreboard).set(field::write_scoreboard, no_scoreboard);
    return instruction.set(field::guard, guard);
}

} // namespace

Assembler::Assembler(const Architecture& architecture, Scoreboard scoreboard, Position origin)
    : architecture_(architecture), scoreboard_(scoreboard), origin_(origin) {}

void Assembler::read_special(Register to, Special special, unsigned axis) {
    Instruction instruction = with_operands(encoding::s2r, to, 0);
    emit_queued(instruction.set(encoding::special_register, static_cast<unsigned>(special) + axis), {}, {to});
}

void Assembler::read_timer(Pair to) {
    emit_fixed(with_operands(encoding::cs2r_globaltimer, to.low, 0), {}, {to.low, to.high()}, timer_stall);
}

void Assembler::load_constant(Register to, std::uint32_t offset) {
    emit_queued(with_operands(encoding::ldc, to, zero_register).set(field::constant_offset, offset), {},
                {to});
}

void Assembler::load_constant(Pair to, std::uint32_t offset) {
    emit_queued(with_operands(encoding::ldc_64, to.low, zero_register).set(field::constant_offset, offset),
                {}, {to.low, to.high()});
}

void Assembler::add(Register to, Register a, Register b) {
    emit_fixed(with_operands(encoding::iadd3, to, a).set(field::source_b, b), {a, b}, {to});
}

void Assembler::add_value(Register to, Register a, std::uint32_t value) {
    emit_fixed(with_operands(encoding::iadd3_value, to, a).set(field::immediate, value), {a}, {to});
}

void Assembler::multiply_add(Register to, Register a, Register b, Register c) {
    emit_fixed(with_operands(encoding::imad, to, a).set(field::source_b, b).set(field::source_c, c),
               {a, b, c}, {to});
}

void Assembler::scale_add(Register to, Register a, std::uint32_t scale, Register c) {
    emit_fixed(
        with_operands(encoding::imad_value, to, a).set(field::immediate, scale).set(field::source_c, c),
        {a, c}, {to});
}

void Assembler::scale_add(Pair to, Register a, std::uint32_t scale, Pair c) {
    Instruction instruction = with_operands(encoding::imad_wide_value, to.low, a);
    instruction.set(field::immediate, scale).set(field::source_c, c.low);
    emit_fixed(instruction, {a, c.low, c.high()}, {to.low, to.high()}, 2);
}

void Assembler::shift_right(Register to, Register a, unsigned bits) {
    Instruction instruction = with_operands(encoding::shf_right_value, to, zero_register);
    emit_fixed(instruction.set(field::immediate, bits).set(field::source_c, a), {a}, {to});
}

void Assembler::minimum(Register to, Register a, Register b) {
    emit_fixed(with_operands(architecture_.minimum, to, a).set(field::source_b, b), {a, b}, {to});
}

void Assembler::minimum_value(Register to, Register a, std::uint32_t value) {
    Instruction instruction = with_operands(architecture_.minimum, to, a);
    emit_fixed(instruction.set(field::form, encoding::value_form).set(field::immediate, value), {a}, {to});
}

Predicate Assembler::any_set(Register a, Register b, Register c) {
    Instruction instruction = with_operands(encoding::lop3_or_to_p0, zero_register, a);
    emit_fixed(instruction.set(field::source_b, b).set(field::source_c, c), {a, b, c}, {});
    predicate_ready_ = cycle_ + predicate_latency - 1;
    return 0;
}

void Assembler::load_global(Pair to, Pair address, std::int32_t offset) {
    Instruction instruction = with_operands(encoding::ldg_64, to.low, address.low);
    instruction.high |= architecture_.global_scope;
    emit_queued(instruction.set(field::address_offset, offset), {address.low, address.high()},
                {to.low, to.high()});
}

void Assembler::store_global(Pair address, std::int32_t offset, Pair value, Predicate guard) {
    Instruction instruction = with_operands(encoding::stg_64, 0, address.low);
    instruction.high |= architecture_.global_scope;
    instruction.set(field::source_b, value.low).set(field::address_offset, offset);
    emit_queued(instruction, {address.low, address.high(), value.low, value.high()}, {}, guard);
}

void Assembler::load_stack(Pair to, std::int32_t offset) {
    emit_queued(with_operands(encoding::ldl_64, to.low, stack_pointer).set(field::address_offset, offset),
                {stack_pointer}, {to.low, to.high()});
}

void Assembler::store_stack(std::int32_t offset, Pair value) {
    Instruction instruction = with_operands(encoding::stl_64, 0, stack_pointer);
    instruction.set(field::source_b, value.low).set(field::address_offset, offset);
    emit_queued(instruction, {stack_pointer, value.low, value.high()}, {});
}

void Assembler::wait_for_queued() {
    wait_for(1U << scoreboard_);
}

void Assembler::idle(unsigned cycles) {
    do {
        const unsigned stall = std::clamp(cycles, 1U, longest_stall);
        emit_fixed(encoding::nop, {}, {}, stall);
        cycles -= std::min(cycles, stall);
    } while (cycles > 0);
}

void Assembler::branch(Position target) {
    settle();
    Instruction instruction = unscheduled(encoding::bra);
    set_branch_target(architecture_, instruction, position(), target);
    emit(instruction, {}, {}, branch_stall);
}

void Assembler::branch(Position target, Lanes lanes, Predicate predicate) {
    branch(target);
    code_.back().set(field::guard, predicate).set(field::branch_mode, encoding::whole_warp_branch);
    code_.back().set(encoding::on_any_lane, lanes == Lanes::any);
}

void Assembler::exit() {
    emit(unscheduled(encoding::exit), {}, {}, branch_stall);
}

void Assembler::copy(Instruction instruction) {
    settle();
    code_.push_back(instruction.set(field::wait, instruction.get(field::wait) | next_wait_));
    cycle_ += instruction.get(field::stall);
    next_wait_ = 0;
}

void Assembler::pad_to(unsigned unit) {
    while (position() % unit != 0) {
        idle(1);
    }
}

Code Assembler::finish() {
    if (next_wait_ != 0) {
        idle(1);
    }
    settle();
    return std::move(code_);
}

void Assembler::emit_fixed(Instruction instruction, Registers reads, Registers writes, unsigned stall) {
    emit(unscheduled(instruction), reads, writes, stall);
    for (const Register written : writes) {
        ready_[written] = cycle_ - stall + architecture_.latency;
    }
}

void Assembler::emit_queued(Instruction instruction, Registers reads, Registers writes, Predicate guard) {
    if (guard != always) {
        stall_until(predicate_ready_);
    }
    instruction = unscheduled(instruction, guard);
    instruction.set(writes.size() == 0 ? field::read_scoreboard : field::write_scoreboard, scoreboard_);
    emit(instruction, reads, writes, scoreboard_delay);
    for (const Register read : reads) {
        being_read_.set(read);
    }
    for (const Register written : writes) {
        being_written_.set(written);
    }
}

void Assembler::emit(Instruction instruction, Registers reads, Registers writes, unsigned stall) {
    for (const Register read : reads) {
        stall_until(ready_[read]);
        if (being_written_[read]) {
            wait_for_queued();
        }
    }
    for (const Register written : writes) {
        stall_until(ready_[written]);
        if (being_written_[written] || being_read_[written]) {
            wait_for_queued();
        }
    }
    if ((next_wait_ >> scoreboard_ & 1) != 0) {
        being_read_.reset();
        being_written_.reset();
    }
    set_stall(instruction, stall);
    code_.push_back(instruction.set(field::wait, next_wait_));
    cycle_ += stall;
    next_wait_ = 0;
}

/// No latency is longer than the longest stall, so the last instruction can always take up the slack.
void Assembler::stall_until(unsigned cycle) {
    if (cycle > cycle_) {
        set_stall(code_.back(), code_.back().get(field::stall) + cycle - cycle_);
        cycle_ = cycle;
    }
}

void Assembler::settle() {
    stall_until(std::max(std::ranges::max(ready_), predicate_ready_));
}

} // namespace smscope::twin
