#pragma once

#include "core/formats/import/open_options.h"
#include "core/trace/trace.h"

namespace smscope {

/// Whether the user gave a scenario, or any knob of a launch.
bool gives_shapes(const OpenOptions& options);

/// The user's scenario, or one launch that claims nothing, with the device and the knobs applied.
Scenario wanted_scenario(const OpenOptions& options);

/// Fills the gaps in the launches' shapes from `wanted`, which is wanted_scenario(options). What the file
/// says stands. A scenario that matches the trace launch for launch becomes the trace's own.
void supply_shapes(Trace& trace, const Scenario& wanted, const OpenOptions& options);

} // namespace smscope
