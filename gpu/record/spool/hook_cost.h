#pragma once

#include "core/base/math.h"

#include <cstdint>

namespace smscope::spool {

inline std::int64_t warps_in(std::int64_t blocks, std::int64_t threads_per_block) {
    return blocks * ceil_div<std::int64_t>(threads_per_block, 32);
}

/// `auto` takes the exit hook off a module before a launch of more warps than this.
inline constexpr std::int64_t most_warps_with_ends = 20'000;

inline constexpr std::int64_t harmless_warps = 1'000;

/// Warps pass the exit hook at about one in 1.2 ns, however little it does. This says whether that comes to
/// more than a twentieth of the launch, beyond the microsecond that it adds to any.
inline bool exit_hook_distorts(std::int64_t warps, std::int64_t duration_ns) {
    constexpr std::int64_t suspect_below_ns_per_warp = 24;

    return duration_ns / suspect_below_ns_per_warp < warps - harmless_warps;
}

} // namespace smscope::spool
