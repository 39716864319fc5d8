#pragma once

// How much of a launch's inside is kept, when memory for its records is short.

#include "gpu/cuda/twin/records.h"

namespace smscope::twin {

inline constexpr std::uint32_t full_stamp_budget = 250;

/// The memory that one launch's records may take.
struct Room {
    std::uint64_t share_bytes = 0; ///< Budgets are cut down to fit this, as far as they can be.
    std::uint64_t most_bytes = 0;  ///< The depth is cut down to fit this.
};

/// One of a few budgets, since each needs a twin of its own.
[[nodiscard]] std::uint32_t stamp_budget_for(std::uint64_t warps, Room room);

/// `wanted`, unless not even a start and an end for each warp fit.
[[nodiscard]] Depth depth_for(Depth wanted, std::uint64_t warps, Room room);

/// Without its address.
[[nodiscard]] PhaseLog phase_log_for(std::uint64_t blocks, std::uint32_t warps_per_block, Room room);

} // namespace smscope::twin
