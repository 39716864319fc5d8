#pragma once

#include "gpu/cuda/twin/code/sites.h"
#include "gpu/cuda/twin/code/stubs.h"

namespace smscope::twin {

struct WovenCode {
    Code code;
    Position shift = 0; ///< By which all of the kernel's instructions have moved.
    std::vector<Position> exits;
};

/// Puts stubs before and after the kernel's code. An EXIT, and an instruction with a detour, become a branch
/// to their stub, so every other instruction keeps its distance from the rest.
[[nodiscard]] WovenCode weave(const Code& kernel, const StubPlan& plan, const FlowHints& hints,
                              const std::map<Position, Detour>& detours);

} // namespace smscope::twin
