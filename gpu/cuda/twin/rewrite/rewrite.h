#pragma once

#include "gpu/cuda/twin/cubin/module.h"
#include "gpu/cuda/twin/twin.h"

namespace smscope::twin {

/// Makes a kernel's twin, or throws a Refusal.
[[nodiscard]] Twin rewrite(const Module& module, SymbolIndex kernel, const Options& options);

} // namespace smscope::twin
