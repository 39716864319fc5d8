#pragma once

#include "core/trace/ticks.h"

#include <cstdint>
#include <variant>

// The numbers behind findings about what happens inside blocks. core/text/inside_finding_text.cpp words them.
namespace smscope::evidence {

/// A persistent kernel's turns do not divide evenly among its blocks.
struct TurnTail {
    std::int64_t turns = 0;
    std::int64_t blocks = 0;
    std::int64_t most_turns = 0; ///< Of one block.
    std::int64_t with_fewer = 0; ///< Blocks that make fewer than that.
    double median_length = 0;
    double drain = 0; ///< How long the mean block was gone before the launch ended.
};

/// A persistent kernel's turns differ in length, and long ones start late.
struct TurnImbalance {
    std::int64_t turns = 0;
    std::int64_t blocks = 0;
    Ticks shortest = 0;
    Ticks longest = 0;
    TimeRange last_to_end;
    Ticks longest_first = 0; ///< The launch's length if free blocks took the longest turn left.
};

/// The blocks of a programmatic dependent launch mostly wait for the launch before.
struct DependencyWait {
    double share = 0; ///< Of the blocks' time.
};

/// A kernel that looks persistent, whose turns were not recorded.
struct HiddenTurns {
    std::int64_t blocks = 0;
    int sms = 0;
};

using InsideBlocks = std::variant<TurnTail, TurnImbalance, DependencyWait, HiddenTurns>;

} // namespace smscope::evidence
