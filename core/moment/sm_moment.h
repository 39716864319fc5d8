#pragma once

#include "core/moment/moment.h"

namespace smscope {

/// What one block holds of one resource. The difference is waste.
struct Holding {
    int asked = 0;
    int granted = 0;

    bool operator==(const Holding&) const = default;
};

/// One resource of an SM, in the units of ResourceUse. SGPRs, which have no pool there, count warps.
struct ResourceRoom {
    Resource resource = Resource::warps;
    int capacity = 0;
    /// What the next block may draw on. It is less than the capacity where the SM is configured with less
    /// shared memory, or where what is left of the registers is split among its partitions.
    int usable = 0;
    std::vector<Holding> holdings; ///< One for each of SmMoment::residents.
    Holding next;                  ///< What the next waiting block would take; nothing if none waits.

    [[nodiscard]] int taken() const;
    /// How much more the next block would need; 0 if this resource lets it in.
    [[nodiscard]] int lacking() const;
};

/// One SM at one moment: who holds what of it, and what the next waiting block lacks.
struct SmMoment {
    std::vector<Resident> residents;
    /// Only those that the trace can tell, and that some block takes. Where it lacks the shapes, that is the
    /// block slots, with the most that any SM was seen to hold as their capacity.
    std::vector<ResourceRoom> resources;
    bool knows_shapes = true;

    /// The launch whose block is first in line: of those that wait, the one that will start soonest.
    std::optional<Queued> next;
    /// The launch to explain: that which is next, unless its stream holds it back, or else a resident one.
    std::optional<LaunchIndex> subject;

    /// The resources that keep the next block out.
    [[nodiscard]] std::vector<Resource> lacking() const;
};

SmMoment sm_moment(const Timeline& timeline, size_t row, Ticks time);

} // namespace smscope
