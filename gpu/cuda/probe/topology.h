#pragma once

#include "gpu/cuda/probe/records.h"

namespace smscope {

using SmGroups = std::vector<std::vector<int>>;

/// SMs of one GPC count cycles from the same base, and other GPCs from another. `records` must be of
/// blocks that started together. Empty when the clocks tell no SMs apart.
SmGroups gpcs_from_clocks(std::span<const ProbeRecord> records, const RunClocks& clocks);

/// Adds what one launch with clusters of `cluster` blocks shows: SMs that shared a cluster share a group.
void join_cluster_groups(SmGroups& groups, std::span<const ProbeRecord> records, size_t cluster);

} // namespace smscope
