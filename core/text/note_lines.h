#pragma once

#include "core/trace/trace.h"

namespace smscope {

/// A line for each note of the trace and of its launches. A note that several launches share gets one line,
/// which names the first of them and counts the others.
std::vector<std::string> note_lines(const Trace& trace, Voice voice);

/// The lines of two traces: those that they share, and then each one's own, behind its name.
std::vector<std::string> note_lines(const Trace& a, std::string_view name_a, const Trace& b,
                                    std::string_view name_b, Voice voice);

} // namespace smscope
