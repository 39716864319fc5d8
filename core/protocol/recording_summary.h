#pragma once

#include "core/trace/trace.h"

namespace smscope {

/// Under the home folder of the agent's machine: where a trace is kept if the link drops before it arrives.
inline constexpr const char* rescued_recordings_folder = ".cache/smscope/rescued";

/// "Recorded 1,188 blocks in 12 launches: 9 measured, 3 with ends inferred."
std::string recording_summary(const Trace& trace);
/// The trace's notes, and then its summary.
std::vector<std::string> recording_report(const Trace& trace, Voice voice);

} // namespace smscope
