#pragma once

#include <string>

namespace smscope {

// The probe's PTX, which fills one ProbeRecord for each block. It adds no barrier and no shared memory.

struct ProbeStyle {
    /// Dimensions in use. Reading the others costs a kernel of 1 µs blocks 3%.
    int grid_rank = 3;
    int block_rank = 3;
    /// Keeps the start's readings in registers until the exit, which takes a store off the block's critical
    /// path (2% on the same kernel) but costs up to ten registers.
    bool holds_start = false;
};

/// Where the records' address is: the kernel's last parameter and, for device functions, a variable.
inline constexpr const char* records_parameter = "smscope_records";
inline constexpr const char* records_global = "smscope_records_global";

std::string entry_probe(const ProbeStyle& style);
/// Ends the thread.
std::string exit_probe(const ProbeStyle& style, bool in_kernel);

} // namespace smscope
