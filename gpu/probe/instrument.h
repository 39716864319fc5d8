#pragma once

#include <string>
#include <string_view>

namespace smscope {

/// How one kernel of a PTX module is to be built.
struct KernelBuild {
    std::string entry;
    int max_registers = 0; ///< 0 for no cap.
    bool probed = false;
};

/// A module-level pointer to the records, present when a device function can end its thread.
inline constexpr const char* records_global = "smscope_records_global";

/// The module without its other kernels, with the register cap, and with the probe at the entry and at
/// every exit. A probed kernel takes one more parameter, last: a zeroed ProbeRecord for each block.
std::string build_kernel_ptx(std::string_view ptx, const KernelBuild& build);

} // namespace smscope
