#pragma once

#include "core/base/dim3.h"
#include "core/device/device.h"

#include <filesystem>
#include <utility>

namespace smscope {

/// What a compiler or Nsight Compute reports of one kernel, built for one architecture.
struct CompiledKernel {
    std::string name;   ///< Demangled where possible, without parameters: "heavy<80>".
    std::string symbol; ///< As printed.
    std::string arch;   ///< "sm_90", "gfx90a"; empty when the text does not say.
    Vendor vendor = Vendor::nvidia;
    int regs = 0;               ///< 0 when unknown.
    int smem_bytes = 0;         ///< Without the driver's reserve.
    bool smem_is_whole = false; ///< Otherwise it is only the static part.
    std::optional<int> barriers;
    std::optional<int> sgprs;
    std::optional<int> agprs;
    int stack_bytes = 0; ///< Per thread: stack frame or scratch.
    int spill_bytes = 0; ///< Per thread: spill stores.
    std::optional<int> wave;
    bool cu_mode = false;
    bool may_be_mixed_up = false; ///< With another kernel, in the log of a parallel build.

    // Of its launch, where the text tells.
    std::optional<Dim3> block;
    std::optional<Dim3> grid;
    std::optional<Dim3> cluster;
    std::optional<int> smem_config; ///< Only one that holds fewer blocks than the driver's own choice would.
    std::optional<int> sm_count;

    bool operator==(const CompiledKernel&) const = default;
};

bool looks_like_compiler_output(std::string_view text);

/// Reads the output of the tools in compiler/readers.h, which may lie anywhere in a log. Fails if there is no
/// kernel in it. `origin` names the text in messages.
std::vector<CompiledKernel> parse_compiler_output(std::string_view text, std::string_view origin);
std::vector<CompiledKernel> load_compiler_output(const std::filesystem::path& path);

/// The one kernel that fits `name`: its name, its symbol, a part of either, or its number from 1. Of its
/// builds, the one that a GPU of `arch` would run is taken. Either may be empty. Fails with the choices when
/// none or several fit.
CompiledKernel pick_kernel(const std::vector<CompiledKernel>& kernels, std::string_view name,
                           std::string_view arch);

/// The kernel's resources as (key, text) for set_knob(). The device and its SM count are left to the caller.
std::vector<std::pair<std::string, std::string>> knob_values(const CompiledKernel& kernel);

/// "heavy<80> for sm_90: 90 registers, 0 B of shared memory"
std::string describe(const CompiledKernel& kernel);

} // namespace smscope
