#pragma once

#include "gpu/cuda/inject/calls/listener.h"

#include <mutex>
#include <set>

namespace smscope::inject {

/// Puts the hooks into each module as it is loaded. A module is never patched again: that makes the driver
/// wait for the GPU with its locks held. Thread-safe.
class Patcher {
public:
    void patch(const ModuleNews& module);
    bool is_patched(CUmodule module);

    void forget(CUmodule module);
    void forget(CUcontext context);

private:
    std::mutex patching_; ///< The Sanitizer API asks that its patching calls be serialised.
    std::mutex listing_;  ///< Never held while calling out.
    std::set<CUcontext> contexts_with_hooks_;
    std::set<CUmodule> patched_;
};

} // namespace smscope::inject
