#pragma once

#include "gpu/cuda/inject/nvtx/ranges.h"

// NVTX's payload extension: ranges that carry a structure, which a schema describes, in place of a message.
// Such a range is named by the field that the schema marks as its message, or else by the schema's name.
namespace smscope::inject {

/// Empty if the event has no such payload.
std::string name_in_payloads(const nvtxEventAttributes_t& event);

} // namespace smscope::inject
