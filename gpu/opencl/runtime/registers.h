#pragma once

#include <optional>
#include <string_view>

namespace smscope::opencl {

// OpenCL has no query for a kernel's registers, so they come from what each vendor's compiler leaves behind.

struct KernelRegisters {
    int regs = 0;
    int sgprs = 0;
    int stack_bytes = 0; ///< Per work-item, with spills.
    std::optional<int> wave;
};

/// From the build log of -cl-nv-verbose. Empty if that does not tell.
std::optional<KernelRegisters> registers_in_nvidia_log(std::string_view log, std::string_view kernel);

/// From the metadata in a code object. Empty if that does not tell.
std::optional<KernelRegisters> registers_in_amd_binary(std::string_view binary, std::string_view kernel);

} // namespace smscope::opencl
