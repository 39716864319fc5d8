#pragma once

#include "core/base/progress.h"
#include "core/trace/trace.h"

namespace smscope {

/// Whether `changed` is still the recorded launches of `measured`, one for one, on the same GPU.
bool can_replay_in_part(const Trace& measured, const Scenario& changed, const Device& device);

/// `measured`, except for the launches whose knobs `changed` has turned and those that wait for them.
Trace replay_in_part(const Trace& measured, const Scenario& changed, const Progress& progress);

} // namespace smscope
