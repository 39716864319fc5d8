#pragma once

#include "core/formats/blocks/block_export.h"

namespace smscope {

/// Chrome trace JSON with a process per SM and a track per slot, since slices on a track must nest.
void write_chrome_trace(const Trace& trace, const TextSink& sink, const Progress& progress = {},
                        const BlockFilter& filter = {});

} // namespace smscope
