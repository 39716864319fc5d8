#pragma once

#include "core/base/dim3.h"
#include "core/device/device.h"

#include <algorithm>

namespace smscope {

/// The SM as a launch with this cluster sees it: clusters get fewer block slots.
inline Architecture architecture_for_cluster(Architecture arch, Dim3 cluster) {
    if (cluster.count() > 1 && arch.max_clustered_blocks > 0) {
        arch.max_blocks = std::min(arch.max_blocks, arch.max_clustered_blocks);
    }
    return arch;
}

} // namespace smscope
