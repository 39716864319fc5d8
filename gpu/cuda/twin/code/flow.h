#pragma once

// A kernel's control flow. It decides only where stamps go, never whether a stub is safe.

#include "gpu/cuda/twin/code/architecture.h"

#include <map>
#include <set>

namespace smscope::twin {

/// What the code alone does not tell.
struct FlowHints {
    std::map<Position, std::vector<Position>> indirect_targets;
    std::set<Position> functions; ///< A call to anywhere else is a jump.
};

/// Instructions that run one after another, from `begin` to just before `end`.
struct Run {
    Position begin = 0;
    Position end = 0;
};

struct Loop {
    std::vector<Run> body;
    std::vector<Run> heads; ///< Where a turn begins. It has several if it can be entered in several places.
    std::vector<Run> after; ///< Where it is left for, less what lies in another loop.
};

/// In the order of their code. Loops inside functions that the kernel calls are not among them.
[[nodiscard]] std::vector<Loop> outermost_loops(const Architecture& architecture, const Code& code,
                                                const FlowHints& hints);

} // namespace smscope::twin
