#pragma once

#include "gpu/cuda/twin/cubin/module.h"

namespace smscope::twin {

struct SourceLine {
    std::uint64_t code_offset = 0; ///< The line holds from here to the next one's offset.
    std::string_view file;         ///< Without its folder.
    std::uint32_t line = 0;
    bool inlined = false; ///< In a function that was inlined into the kernel.
};

/// A function's lines in the order of their code, from the DWARF that -lineinfo adds. Empty if there is none,
/// or it cannot be read: a twin does not depend on it.
[[nodiscard]] std::vector<SourceLine> source_lines(const Module& module, SymbolIndex function);

} // namespace smscope::twin
