#pragma once

// What a kernel uses of its module. A twin gets copies of the functions that it calls, but no __device__
// data: every address of a variable becomes the address of the original's.

#include "gpu/cuda/twin/code/architecture.h"
#include "gpu/cuda/twin/cubin/excerpt.h"
#include "gpu/cuda/twin/twin.h"

namespace smscope::twin {

struct Linkage {
    bool calls_out = false;  ///< To another section, or to the driver's printf or malloc.
    bool has_phases = false; ///< Their reads do not count among those of __constant__ data.
    std::optional<ConstantCopy> constants;
};

/// Adds a kernel to an excerpt with all that it needs, and refuses any instruction that is not understood.
[[nodiscard]] Linkage link_kernel(Excerpt& excerpt, const Architecture& architecture, SectionIndex text,
                                  const Options& options);

} // namespace smscope::twin
