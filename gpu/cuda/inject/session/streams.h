#pragma once

#include "gpu/record/spool/format.h"

#include <cuda.h>

namespace smscope::inject {

struct StreamFacts {
    spool::Stream stream;
    /// Never a green context, but the one that it is part of. Null if the driver is too old to tell.
    CUcontext context = nullptr;
};

/// If set, hears of each stream when facts_of() first does.
inline void (*on_new_stream)(CUstream, const StreamFacts&) = nullptr;

/// Whether work sent to the stream now would run, rather than be captured into a graph or refused.
bool runs_work(CUstream stream);

/// The stream must run work. The driver is asked for little but the id, except the first time.
StreamFacts facts_of(CUstream stream);

} // namespace smscope::inject
