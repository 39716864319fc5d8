#pragma once

#include "core/formats/blocks/inner_part.h"
#include "core/formats/chrome/chrome_event.h"
#include "core/trace/trace.h"

// The events of a Chrome trace that lie inside a block: our own export's, which have a category for each
// kind, and other tools', which have a `warp` argument beside the block's.

namespace smscope {

/// Whether it is one of our own export's.
bool has_inner_category(const ChromeEvent& event);
/// For an event that names an SM and a block. Empty if it is the block itself.
std::optional<InnerPart> inner_part_of(const ChromeEvent& event);

/// Some tracers write %globaltimer's nanoseconds where Chrome expects microseconds. The timer's step gives
/// them away. If so, this corrects the times of a trace that was read as microseconds, and notes that.
void correct_nanoseconds_taken_for_microseconds(Trace& trace);

} // namespace smscope
