#pragma once

// From sm_70 on, an instruction is 128 bits. Its top bits hold its schedule, for the hardware tracks no
// dependencies itself. An instruction of fixed latency says how many cycles to stall after it. A queued one,
// such as a load or a store, may name a scoreboard to hold until it has read its registers, and another until
// it has written them. Any instruction may wait for a set of the six scoreboards.

#include <cstdint>
#include <vector>

namespace smscope::twin {

/// Bits of an instruction, all within one half of it.
struct Field {
    unsigned first;
    unsigned bits;
};

namespace field {
inline constexpr Field opcode{0, 12}; ///< The operation and the form together.
inline constexpr Field operation{0, 9};
inline constexpr Field form{9, 3}; ///< Which operands are registers, immediates or constants.
inline constexpr Field guard{12, 4};
inline constexpr Field destination{16, 8};
inline constexpr Field source_a{24, 8};
inline constexpr Field source_b{32, 8};
inline constexpr Field source_c{64, 8};
inline constexpr Field immediate{32, 32};
inline constexpr Field address_offset{40, 24};
inline constexpr Field constant_offset{38, 16};
inline constexpr Field constant_bank{54, 5};
inline constexpr Field branch_mode{32, 2};
inline constexpr Field condition{87, 4}; ///< A second predicate, on a branch or an EXIT.
inline constexpr Field uniform_operand{91, 1};
inline constexpr Field schedule{105, 21}; ///< All of those below.
inline constexpr Field stall{105, 4};
inline constexpr Field keep_issuing{109, 1};
inline constexpr Field write_scoreboard{110, 3};
inline constexpr Field read_scoreboard{113, 3};
inline constexpr Field wait{116, 6};
inline constexpr Field reuse{122, 4}; ///< Operands that later instructions take from a cache.
} // namespace field

using Register = std::uint8_t;
inline constexpr Register stack_pointer = 1;
inline constexpr Register zero_register = 255;

/// P0 to P6, or `always`, plus `negated`.
using Predicate = std::uint8_t;
inline constexpr Predicate always = 7;
inline constexpr Predicate negated = 8;

using Scoreboard = std::uint8_t;
inline constexpr Scoreboard scoreboard_count = 6;
inline constexpr Scoreboard no_scoreboard = 7;

struct Instruction {
    std::uint64_t low = 0;
    std::uint64_t high = 0;

    [[nodiscard]] std::uint64_t get(Field where) const {
        return (where.first < 64 ? low : high) >> where.first % 64 & mask(where);
    }
    Instruction& set(Field where, std::uint64_t value) {
        std::uint64_t& half = where.first < 64 ? low : high;
        half &= ~(mask(where) << where.first % 64);
        half |= (value & mask(where)) << where.first % 64;
        return *this;
    }
    [[nodiscard]] bool is_unconditional() const {
        return get(field::guard) == always && get(field::condition) == always;
    }
    bool operator==(const Instruction&) const = default;

private:
    static std::uint64_t mask(Field where) { return (std::uint64_t{1} << where.bits) - 1; }
};
inline constexpr std::uint32_t instruction_bytes = sizeof(Instruction);

using Code = std::vector<Instruction>;
/// An instruction's index in its function.
using Position = std::uint32_t;

} // namespace smscope::twin
