#pragma once

#include "gpu/cuda/twin/code/architecture.h"
#include "gpu/cuda/twin/cubin/excerpt.h"

namespace smscope::twin {

/// The instructions of a module that read a PhaseLog variable. Each source file, or each piece of inline PTX,
/// may have a variable of its own.
class PhaseReads {
public:
    PhaseReads(const Module& module, const Architecture& architecture);

    /// Where in the variable it reads, if it is one of them. Refuses one that only may be.
    [[nodiscard]] std::optional<std::uint32_t> offset_read_by(Instruction instruction) const;

    /// Whether any of the module's kernels has one.
    [[nodiscard]] bool are_in_any_kernel() const;

    /// Makes all of them read the PhaseLog that lies at `offset` in constant bank 0.
    void redirect(Excerpt& excerpt, std::uint32_t offset) const;

private:
    const Module& module_;
    const Architecture& architecture_;
    std::vector<std::uint64_t> variables_; ///< Their offsets in the bank of __constant__ data.
};

} // namespace smscope::twin
