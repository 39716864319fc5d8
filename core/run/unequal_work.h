#pragma once

#include "core/trace/trace.h"

namespace smscope {

/// The note that two traces do unequal work, if they are known to. That takes both their scenarios, or a
/// what-if: of two recorded programs nothing tells, since one may do the same with fewer threads.
std::optional<Note> unequal_work(const Trace& a, const Trace& b);

} // namespace smscope
