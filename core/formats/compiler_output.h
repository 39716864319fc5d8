#pragma once

#include "core/device/device.h"

#include <filesystem>
#include <utility>

namespace smscope {

/// What a compiler reports of one kernel, built for one architecture.
struct CompiledKernel {
    std::string name;   ///< Demangled where possible, without parameters: "heavy<80>".
    std::string symbol; ///< As printed.
    std::string arch;   ///< "sm_90", "gfx90a"; empty when the text does not say.
    Vendor vendor = Vendor::nvidia;
    int regs = 0;
    int smem_bytes = 0; ///< Static only, without the driver's reserve.
    std::optional<int> barriers;
    std::optional<int> sgprs;
    std::optional<int> agprs;
    int stack_bytes = 0; ///< Per thread: stack frame or scratch.
    int spill_bytes = 0; ///< Per thread: spill stores.

    bool operator==(const CompiledKernel&) const = default;
};

bool looks_like_compiler_output(std::string_view text);

/// Reads `ptxas -v`, `cuobjdump -res-usage` and HIP resource remarks out of a build log. Fails if there is
/// no kernel in it. `origin` names the text in messages.
std::vector<CompiledKernel> parse_compiler_output(std::string_view text, std::string_view origin);
std::vector<CompiledKernel> load_compiler_output(const std::filesystem::path& path);

/// The one kernel that fits `name` (its name, its symbol or a part of either) and `arch`; either may be
/// empty. Fails with the choices when none or several do.
CompiledKernel pick_kernel(const std::vector<CompiledKernel>& kernels, std::string_view name,
                           std::string_view arch);

/// The kernel's resources as (key, text) for set_knob(). The device is left to the caller.
std::vector<std::pair<std::string, std::string>> knob_values(const CompiledKernel& kernel);

/// "heavy<80> for sm_90: 90 registers, 0 B of shared memory"
std::string describe(const CompiledKernel& kernel);

} // namespace smscope
