#include "gpu/cuda/twin/room.h"

#include <algorithm>
#include <array>
#include <bit>

namespace smscope::twin {

std::uint32_t stamp_budget_for(std::uint64_t warps, Room room) {
    // With these a record takes 2,048, 512, 128 or 64 bytes.
    constexpr std::array budgets{full_stamp_budget, 58U, 10U, 2U};
    for (const std::uint32_t budget : budgets) {
        const RecordLayout layout{.blocks = warps, .stamp_budget = budget, .depth = Depth::loops};
        if (layout.bytes() <= room.share_bytes) {
            return budget;
        }
    }
    return budgets.back();
}

Depth depth_for(Depth wanted, std::uint64_t warps, Room room) {
    const RecordLayout layout{.blocks = warps, .depth = Depth::warps};
    return layout.bytes() <= room.most_bytes ? wanted : Depth::blocks;
}

PhaseLog phase_log_for(std::uint64_t blocks, std::uint32_t warps_per_block, Room room) {
    constexpr std::uint64_t bytes_for_a_warp = 256 << 10;
    constexpr std::uint64_t least_bytes = 64 << 10;
    constexpr std::uint64_t most_bytes = std::uint64_t{16} << 30;
    // A stamp takes its place by an atomic addition, and those to one address wait for each other. Successive
    // blocks take successive queues, so with no more queues than blocks they fill evenly.
    constexpr std::uint64_t most_queues = 32;

    const std::uint64_t queues = std::bit_floor(std::clamp<std::uint64_t>(blocks, 1, most_queues));
    const std::uint64_t warps = std::min(blocks, most_bytes) * warps_per_block;
    const std::uint64_t wanted_bytes = std::min(warps * bytes_for_a_warp, room.share_bytes);
    const std::uint64_t bytes = std::clamp(wanted_bytes, least_bytes, most_bytes);
    return {.queue_units = static_cast<std::uint32_t>(bytes / queues / phase_unit_bytes),
            .queue_mask = static_cast<std::uint32_t>(queues - 1)};
}

} // namespace smscope::twin
