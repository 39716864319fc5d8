#pragma once

namespace smscope::inject {

/// Follows the program's graphs from their instantiation to their end, and records their launches.
void watch_graphs();

} // namespace smscope::inject
