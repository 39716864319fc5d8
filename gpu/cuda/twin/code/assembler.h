#pragma once

#include "gpu/cuda/twin/code/architecture.h"

#include <array>
#include <bitset>
#include <initializer_list>

namespace smscope::twin {

/// Two registers that hold 64 bits, the first of which is even. Both halves of the zero register are itself.
struct Pair {
    Register low = zero_register;

    [[nodiscard]] Register high() const { return low == zero_register ? low : low + 1; }
};

enum class Special : std::uint8_t { thread_x = 0x21, block_x = 0x25, sm = 0x43 };

/// Which lanes must have the predicate for a branch to take the whole warp along. Neither kind diverges.
enum class Lanes : std::uint8_t { all, any };

/// Writes straight runs of a stub's instructions, and works out their stalls and waits. It writes no uniform
/// register, and uses a single scoreboard.
class Assembler {
public:
    Assembler(const Architecture& architecture, Scoreboard scoreboard, Position origin);

    [[nodiscard]] Position position() const { return origin_ + code_.size(); }

    /// `axis` counts on from x.
    void read_special(Register to, Special special, unsigned axis = 0);
    void read_timer(Pair to);
    void load_constant(Register to, std::uint32_t offset);
    void load_constant(Pair to, std::uint32_t offset);

    void add(Register to, Register a, Register b);
    void add_value(Register to, Register a, std::uint32_t value);
    void multiply_add(Register to, Register a, Register b, Register c);
    void scale_add(Register to, Register a, std::uint32_t scale, Register c);
    void scale_add(Pair to, Register a, std::uint32_t scale, Pair c);
    void shift_right(Register to, Register a, unsigned bits);
    void minimum(Register to, Register a, Register b);
    void minimum_value(Register to, Register a, std::uint32_t value);
    /// Sets P0 if any of the three is not zero, and returns it.
    Predicate any_set(Register a, Register b, Register c);

    void load_global(Pair to, Pair address, std::int32_t offset);
    void store_global(Pair address, std::int32_t offset, Pair value, Predicate guard = always);
    void load_stack(Pair to, std::int32_t offset);
    void store_stack(std::int32_t offset, Pair value);

    /// The next instruction waits for these scoreboards, a bit for each.
    void wait_for(unsigned scoreboards) { next_wait_ |= scoreboards; }
    /// The next instruction waits until all that is queued has read and written its registers.
    void wait_for_queued();
    void idle(unsigned cycles);

    void branch(Position target);
    void branch(Position target, Lanes lanes, Predicate predicate);
    void exit();
    /// One of the kernel's own instructions, with its own schedule.
    void copy(Instruction instruction);
    /// Adds NOPs until the position is a multiple of `unit`.
    void pad_to(unsigned unit);

    /// Lets the arithmetic finish, and returns the stub.
    [[nodiscard]] Code finish();

private:
    using Registers = std::initializer_list<Register>;

    void emit_fixed(Instruction instruction, Registers reads, Registers writes, unsigned stall = 1);
    void emit_queued(Instruction instruction, Registers reads, Registers writes, Predicate guard = always);
    void emit(Instruction instruction, Registers reads, Registers writes, unsigned stall);
    void stall_until(unsigned cycle);
    void settle();

    const Architecture& architecture_;
    Scoreboard scoreboard_;
    Position origin_;
    Code code_;
    unsigned cycle_ = 0; ///< At which the next instruction issues, were no scoreboard to hold it.
    unsigned next_wait_ = 0;
    unsigned predicate_ready_ = 0;
    std::array<unsigned, 256> ready_{};
    std::bitset<256> being_read_;
    std::bitset<256> being_written_;
};

} // namespace smscope::twin
