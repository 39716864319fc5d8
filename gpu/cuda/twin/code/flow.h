#pragma once

// A kernel's control flow. It decides only where stamps go, never whether a stub is safe.

#include "gpu/cuda/twin/code/architecture.h"

#include <map>
#include <optional>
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

/// A test is a run that can leave its loop. A turn is a pass from one test to the next.
struct Loop {
    std::vector<Run> body;
    /// Where every turn begins, unless the loop has several entries or shares its entry with an inner loop.
    std::optional<Run> head;
    /// A test that every turn passes once, if there is one.
    std::optional<Run> test;
    // What it is entered from and left for, less what lies in another loop.
    std::vector<Run> before;
    std::vector<Run> after;
};

/// In the order of their code. Loops inside functions that the kernel calls are not among them.
[[nodiscard]] std::vector<Loop> outermost_loops(const Architecture& architecture, const Code& code,
                                                const FlowHints& hints);

} // namespace smscope::twin
