#pragma once

#include "gpu/cuda/twin/code/architecture.h"

#include <optional>

namespace smscope::twin {

/// How an operation uses a thread's registers. Uniform registers do not count, for no stub touches them.
enum class Kind : std::uint8_t {
    unknown,
    arithmetic, ///< Of fixed latency, and done within a few cycles.
    uniform,    ///< Arithmetic on uniform registers.
    matrix,     ///< Of fixed latency, but long.
    load,       ///< Queued. It reads and writes its registers at some later time.
    store,      ///< Queued. It reads its registers at some later time.
    warpgroup,  ///< It reads and writes its registers at some later time, and no scoreboard says when.
    control,    ///< It changes which instruction comes next, or depends on its own address.
    other,      ///< It uses no registers.
};

/// The operations that the rewriter treats by name: values of field::operation.
namespace op {
inline constexpr unsigned wait_for_dependency = 0x02e;
inline constexpr unsigned dense_double_matrix = 0x03f;
inline constexpr unsigned nop = 0x118;
inline constexpr unsigned end_collective = 0x11b;
inline constexpr unsigned absolute_call = 0x143;
inline constexpr unsigned call = 0x144;
inline constexpr unsigned branch = 0x147;
inline constexpr unsigned indirect_branch = 0x149;
inline constexpr unsigned exit = 0x14d;
inline constexpr unsigned ret = 0x150;
inline constexpr unsigned uniform_indirect_branch = 0x158;
inline constexpr unsigned wide_load_global = 0x17e;
inline constexpr unsigned wide_store_global = 0x17f;
inline constexpr unsigned load_constant = 0x182;
inline constexpr unsigned store_generic = 0x185;
inline constexpr unsigned store_global = 0x186;
inline constexpr unsigned store_local = 0x187;
inline constexpr unsigned shuffle = 0x189;
inline constexpr unsigned load_uniform_constant = 0x1ac;
inline constexpr unsigned set_register_count = 0x1c8;
inline constexpr unsigned store_tensor_memory = 0x1ed;
inline constexpr unsigned load_tensor_memory = 0x1ee;
} // namespace op

/// The form in which the second operand is an immediate, which for a call means no register.
inline constexpr unsigned immediate_form = 4;

[[nodiscard]] inline unsigned operation_of(Instruction instruction) {
    return instruction.get(field::operation);
}
[[nodiscard]] Kind kind_of(const Architecture& architecture, Instruction instruction);

/// The constant bank of a module's __constant__ data.
inline constexpr unsigned user_constants_bank = 3;

struct ConstantRead {
    unsigned bank = 0;
    std::uint32_t offset = 0;
    bool indexed = false; ///< A register is added to the offset, so it may read anywhere in the bank.
};
/// It may find a read where there is none, but misses none.
[[nodiscard]] std::optional<ConstantRead> constant_read(Instruction instruction);
/// For an instruction that has a read which is not indexed.
void set_constant_read(Instruction& instruction, ConstantRead read);

} // namespace smscope::twin
