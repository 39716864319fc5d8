#pragma once

namespace smscope::inject {

/// Has each kernel that the program launches outside a graph replaced by its twin. One that has no twin
/// runs untouched, between two markers that time it.
void watch_single_launches();

} // namespace smscope::inject
