#include "core/occupancy/smem_config.h"

#include <algorithm>

namespace smscope {
namespace {

/// The driver documents none of this. It is the simplest rule found that fits what CUPTI reports on
/// Hopper; docs/model.md gives how often it is right.
int smem_the_driver_aims_for(const Architecture& arch, const BlockShape& shape, const Occupancy& fit) {
    const int per_block = fit.use(Resource::shared_memory).granted;
    const int eighths_that_count_as_full = shape.smem_bytes > 0 ? 4 : 3; // Of the SM's warps, in one block.
    const bool no_room_for_more =
        fit.blocks_per_sm <= 1 || 8 * fit.warps_per_block >= eighths_that_count_as_full * arch.max_warps;
    if (no_room_for_more && (shape.smem_bytes <= 0 || !shape.carveout)) {
        return 0;
    }
    if (shape.smem_bytes <= 0) {
        // Room for four times the blocks that the warps allow, up to every block slot.
        constexpr int headroom = 4;
        return std::min(arch.max_blocks * per_block,
                        headroom * per_block * arch.max_warps / fit.warps_per_block);
    }
    if (shape.carveout) {
        // The preference counts the kernel's own bytes; each block's reserve comes on top.
        const int own_bytes = std::max(1, per_block - arch.smem_reserved);
        const std::int64_t blocks = preferred_smem(arch, *shape.carveout) / own_bytes;
        return static_cast<int>(std::min<std::int64_t>(blocks * per_block, arch.max_smem()));
    }
    // Room for a second launch like this one, as long as half is left for the L1 cache.
    return std::min(2 * fit.blocks_per_sm * per_block, arch.max_smem() / 2);
}

} // namespace

int smem_config_covering(const Architecture& arch, int bytes) {
    const auto found = std::ranges::lower_bound(arch.smem_configs, bytes);
    return found != arch.smem_configs.end() ? *found : arch.max_smem();
}

int preferred_smem(const Architecture& arch, int carveout_percent) {
    return std::clamp(carveout_percent, 0, 100) * arch.max_smem() / 100;
}

int required_smem_config(const Architecture& arch, const BlockShape& shape) {
    const Occupancy fit = occupancy(arch, shape);
    const ResourceUse& smem = fit.use(Resource::shared_memory);
    if (shape.carveout || shape.smem_config) {
        return fit.smem_config;
    }
    return smem_config_covering(arch, fit.blocks_per_sm * smem.granted);
}

int predicted_smem_config(const Architecture& arch, const BlockShape& shape) {
    if (shape.smem_config) {
        return *shape.smem_config;
    }
    const int aim = smem_the_driver_aims_for(arch, shape, occupancy(arch, shape));
    return std::max(required_smem_config(arch, shape), smem_config_covering(arch, aim));
}

Occupancy predicted_occupancy(const Architecture& arch, BlockShape shape) {
    shape.smem_config = predicted_smem_config(arch, shape);
    return occupancy(arch, shape);
}

Occupancy explained_occupancy(const Architecture& arch, const BlockShape& ran, const BlockShape& asked) {
    const Occupancy real = predicted_occupancy(arch, ran);
    const Occupancy ample = occupancy(arch, asked);
    return ample.blocks_per_sm == real.blocks_per_sm ? ample : real;
}

} // namespace smscope
