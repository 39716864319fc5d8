#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace smscope::twin {

/// Why a kernel has no twin. The values may be stored, so new ones go at the end.
enum class Reason : std::uint8_t {
    malformed_cubin,
    unknown_architecture,
    no_such_kernel,
    unknown_section,
    unknown_attribute,
    unknown_relocation,
    unusual_instruction,
    parameters_too_large,
    unresolved_variable,
    reads_constants,
    function_address,
    launches_kernels,
    no_safe_registers,
};

struct Refusal {
    Reason reason = Reason::malformed_cubin;
    std::string detail; ///< The section, attribute, symbol or instruction at fault. May be empty.
};

/// A short sentence about the kernel, such as "It reads __constant__ data."
[[nodiscard]] std::string_view describe(Reason reason);

} // namespace smscope::twin
