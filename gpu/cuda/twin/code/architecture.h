#pragma once

#include "gpu/cuda/twin/code/instruction.h"

namespace smscope::twin {

/// Where the driver puts things in a kernel's constant bank 0, in bytes.
struct DriverConstants {
    std::uint16_t block_extent; ///< x, y and z.
    std::uint16_t grid_extent;
    std::uint16_t stack_top;
    std::uint16_t user_constants_address; ///< Where generic pointers find the module's __constant__ data.
    std::uint16_t parameters;
};

/// All that differs between the architectures that have twins.
struct Architecture {
    int first_sm;
    int last_sm;
    DriverConstants constants;
    unsigned free_registers; ///< With so many a thread, an SM runs out of warps before it does of registers.
    unsigned latency;        ///< The most cycles that a stub's own arithmetic takes.
    Instruction minimum;     ///< Of two unsigned registers.
    std::uint64_t global_scope; ///< The bits that make a global access an ordinary one.
    bool splits_branch_offset;  ///< Its low 8 bits lie at 23:16.
    bool branches_on_any_lane;  ///< It has BRA.U.ANY.
    bool announces_block_z;     ///< A kernel that reads blockIdx.z says so in an attribute.
    bool queues_doubles;        ///< On some chips arithmetic on doubles has no fixed latency.
    bool queues_halves;         ///< The same for halves and small matrices.
};

/// Refuses one that is not known.
[[nodiscard]] const Architecture& find_architecture(int sm);

/// Where a relative branch or call at `position` leads. It may lie outside the function.
[[nodiscard]] std::int64_t branch_target(const Architecture& architecture, Instruction branch,
                                         Position position);
void set_branch_target(const Architecture& architecture, Instruction& branch, Position position,
                       Position target);

} // namespace smscope::twin
