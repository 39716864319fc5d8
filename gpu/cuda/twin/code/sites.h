#pragma once

#include "gpu/cuda/twin/code/flow.h"
#include "gpu/cuda/twin/stamp.h"
#include "gpu/cuda/twin/twin.h"

namespace smscope::twin {

struct InnerStamp {
    Event event = Event::turn_begins;
    std::uint32_t site = 0;
};

/// An instruction that moves into a stub, with stamps around it.
struct Detour {
    std::optional<InnerStamp> before;
    std::optional<InnerStamp> after;
};

struct SitePlan {
    std::vector<Site> sites;
    std::vector<std::vector<Run>> site_code; ///< For each site.
    std::map<Position, Detour> detours;
    std::uint32_t left_out = 0;
};

/// Chooses the loops and waits to stamp. `pinned` instructions may not move.
[[nodiscard]] SitePlan plan_sites(const Architecture& architecture, const Code& code, const FlowHints& hints,
                                  const std::set<Position>& pinned);

} // namespace smscope::twin
