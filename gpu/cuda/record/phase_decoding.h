#pragma once

#include "core/trace/trace.h"
#include "gpu/cuda/twin/phase_log.h"

namespace smscope {

/// Adds the phases in one launch's log to `inside`, unsorted, and to `notes` what was lost. `blocks` are the
/// launch's, in %globaltimer's time. The log may hold anything, since a kernel can write out of bounds.
void decode_phase_log(const twin::PhaseLog& log, std::string_view bytes, std::span<const Block> blocks,
                      Inside& inside, std::vector<Note>& notes);

} // namespace smscope
