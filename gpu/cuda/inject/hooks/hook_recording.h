#pragma once

#include "gpu/cuda/inject/sanitizer/sanitizer.h"

// Records blocks through hooks that the Sanitizer API patches into every kernel.
namespace smscope::inject {

/// Tells the listener() what the hooks need to hear, and returns the rest.
std::vector<SanitizerCallback> prepare_hook_recording();

} // namespace smscope::inject
