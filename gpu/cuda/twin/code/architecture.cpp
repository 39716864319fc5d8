#include "gpu/cuda/twin/code/architecture.h"

#include "gpu/cuda/twin/cubin/bytes.h"

namespace smscope::twin {
namespace {

constexpr DriverConstants turing_constants{.block_extent = 0,
                                           .grid_extent = 0xc,
                                           .stack_top = 0x28,
                                           .user_constants_address = 0x50,
                                           .parameters = 0x160};
constexpr DriverConstants hopper_constants{.block_extent = 0,
                                           .grid_extent = 0xc,
                                           .stack_top = 0x28,
                                           .user_constants_address = 0xd0,
                                           .parameters = 0x210};
constexpr DriverConstants blackwell_constants{.block_extent = 0x360,
                                              .grid_extent = 0x370,
                                              .stack_top = 0x37c,
                                              .user_constants_address = 0x120,
                                              .parameters = 0x380};

constexpr Instruction imnmx{0x217, 0x03800000};
constexpr Instruction vimnmx{0x248, 0x03fe0000};

constexpr Architecture architectures[] = {
    {.first_sm = 75,
     .last_sm = 75,
     .constants = turing_constants,
     .free_registers = 64,
     .latency = 8,
     .minimum = imnmx,
     .global_scope = 0xe000,
     .announces_block_z = true,
     .queues_doubles = true,
     .queues_halves = true},
    {.first_sm = 80,
     .last_sm = 89,
     .constants = turing_constants,
     .free_registers = 32, // Code for sm_80 runs on the later ones too, which would allow 40.
     .latency = 8,
     .minimum = imnmx,
     .announces_block_z = true,
     .queues_doubles = true,
     .queues_halves = true},
    {.first_sm = 90,
     .last_sm = 90,
     .constants = hopper_constants,
     .free_registers = 32,
     .latency = 6,
     .minimum = vimnmx,
     .splits_branch_offset = true,
     .branches_on_any_lane = true},
    {.first_sm = 100,
     .last_sm = 121,
     .constants = blackwell_constants,
     .free_registers = 32,
     .latency = 8,
     .minimum = vimnmx,
     .splits_branch_offset = true,
     .branches_on_any_lane = true,
     .queues_doubles = true},
};

// A branch's offset counts words of 4 bytes from the next instruction, and is signed.
constexpr Field offset_low{16, 8};
constexpr Field offset_middle{34, 30};
constexpr Field offset_high{64, 18};
constexpr std::int64_t words_per_instruction = instruction_bytes / 4;

} // namespace

const Architecture& find_architecture(int sm) {
    for (const Architecture& architecture : architectures) {
        if (sm >= architecture.first_sm && sm <= architecture.last_sm) {
            return architecture;
        }
    }
    refuse(Reason::unknown_architecture, "sm_" + std::to_string(sm));
}

std::int64_t branch_target(const Architecture& architecture, Instruction branch, Position position) {
    const std::uint64_t bits = branch.get(offset_high) << offset_middle.bits | branch.get(offset_middle);
    constexpr unsigned unused_bits = 64 - offset_high.bits - offset_middle.bits;
    std::int64_t words = static_cast<std::int64_t>(bits << unused_bits) >> unused_bits;
    if (architecture.splits_branch_offset) {
        words = words << offset_low.bits | static_cast<std::int64_t>(branch.get(offset_low));
    }
    return std::int64_t{position} + 1 + words / words_per_instruction;
}

void set_branch_target(const Architecture& architecture, Instruction& branch, Position position,
                       Position target) {
    std::int64_t words = (std::int64_t{target} - position - 1) * words_per_instruction;
    if (architecture.splits_branch_offset) {
        branch.set(offset_low, words);
        words >>= offset_low.bits;
    }
    branch.set(offset_middle, words).set(offset_high, words >> offset_middle.bits);
}

} // namespace smscope::twin
