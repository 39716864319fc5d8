#pragma once

#include "gpu/cuda/inject/imports.h"

#include <sanitizer.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <unordered_map>

namespace smscope::inject {

struct Sanitizer : Imports {
    using Imports::Imports;
    SMSCOPE_IMPORT(sanitizerAddPatches);
    SMSCOPE_IMPORT(sanitizerEnableCallback);
    SMSCOPE_IMPORT(sanitizerGetResultString);
    SMSCOPE_IMPORT(sanitizerGetStreamHandle);
    SMSCOPE_IMPORT(sanitizerMemcpyHostToDeviceAsync);
    SMSCOPE_IMPORT(sanitizerPatchInstructions);
    SMSCOPE_IMPORT(sanitizerPatchModule);
    SMSCOPE_IMPORT(sanitizerSetLaunchCallbackData);
    SMSCOPE_IMPORT(sanitizerStreamSynchronize);
    SMSCOPE_IMPORT(sanitizerSubscribe);
    SMSCOPE_IMPORT(sanitizerUnpatchModule);
};

const Sanitizer& sanitizer();
void check(SanitizerResult result, const char* doing);

/// A loaded module. The Sanitizer API patches all of its kernels alike.
struct Module {
    CUmodule handle = nullptr;
    std::atomic<bool> has_entry_hook = false;
    std::atomic<bool> has_exit_hook = false;
    /// Whether `auto` may still take the exit hook off: not once a graph holds the module's code.
    std::atomic<bool> may_change = false;
    std::atomic<bool> exit_hook_too_costly = false;
    std::atomic<bool> waited_for = false;
    std::atomic<int> running = 0; ///< Launches that have not been seen to end.

    [[nodiscard]] bool wants_change() const { return may_change && exit_hook_too_costly; }
};

/// Puts the hooks into modules. Thread-safe.
class Patcher {
public:
    void patch(CUcontext context, CUmodule handle);
    /// Takes the exit hook off a module that wants that, unless its code may be running.
    void update(Module& module);

    void forget(CUmodule module);
    void forget(CUcontext context);
    /// Null for a module that was never announced.
    std::shared_ptr<Module> find(CUmodule module);

private:
    static void put_hooks(Module& module, bool with_exit_hook);

    std::mutex patching_; ///< The Sanitizer API asks that its patching calls be serialised.
    std::set<CUcontext> contexts_with_hooks_;
    std::mutex listing_; ///< Never held while calling out.
    std::unordered_map<CUmodule, std::shared_ptr<Module>> modules_;
};

} // namespace smscope::inject
