#pragma once

#include "core/occupancy/occupancy.h"

namespace smscope {

/// The smallest configuration of at least `bytes`, or the largest there is.
int smem_config_covering(const Architecture& arch, int bytes);

/// The bytes that a carveout preference asks for.
int preferred_smem(const Architecture& arch, int carveout_percent);

/// The least configuration that a busy SM must already have to take this block.
int required_smem_config(const Architecture& arch, const BlockShape& shape);

/// The configuration the driver is expected to run the launch with, unless `shape` states one.
int predicted_smem_config(const Architecture& arch, const BlockShape& shape);

/// Occupancy under predicted_smem_config().
Occupancy predicted_occupancy(const Architecture& arch, BlockShape shape);

/// The same number of blocks, with limits that explain it. The driver configures only as much shared memory
/// as the other limits can use, which must not pass for a limit of its own. `asked` is `ran` without that
/// choice.
Occupancy explained_occupancy(const Architecture& arch, const BlockShape& ran, const BlockShape& asked);

} // namespace smscope
