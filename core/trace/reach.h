#pragma once

#include "core/trace/trace.h"

#include <cstdint>
#include <optional>

namespace smscope {

/// How much of its GPU a launch could use, were it alone there. That is less than all of it in a green
/// context, and where its clusters do not divide the groups of SMs that they must stay inside.
struct Reach {
    int sms = 0;
    int blocks_per_sm = 0;
    std::int64_t slots = 0; ///< Blocks that it can have running at once: one wave.

    bool operator==(const Reach&) const = default;
};

/// Empty when nothing fits, or the device's SM count is unknown.
std::optional<Reach> reach_of(const Device& device, const LaunchTrace& launch, int blocks_per_sm);
/// Also empty when the launch's shape or the architecture is unknown.
std::optional<Reach> reach_of(const Trace& trace, const LaunchTrace& launch);

} // namespace smscope
