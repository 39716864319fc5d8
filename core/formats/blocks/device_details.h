#pragma once

#include "core/formats/blocks/details.h"
#include "core/trace/trace.h"

namespace smscope {

// docs/importing.md lists the keys. Unknown ones are skipped.

/// They also tell what holds for the whole trace: that its cycles share a clock, or that its records are
/// warps.
Details device_details(const Trace& trace, size_t device);
Device device_from_details(const Details& details);

} // namespace smscope
