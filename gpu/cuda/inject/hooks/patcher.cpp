#include "gpu/cuda/inject/hooks/patcher.h"

#include "gpu/cuda/inject/sanitizer/sanitizer.h"
#include "gpu/cuda/inject/session/session.h"

namespace smscope::embedded {
std::string_view hooks_fatbin();
}

namespace smscope::inject {

void Patcher::patch(const ModuleNews& module) {
    const Sanitizer& api = sanitizer();
    const FlagScope own_code(is_loading_own_code);
    const std::lock_guard patching(patching_);
    std::unique_lock listing(listing_);
    const bool has_hooks = contexts_with_hooks_.contains(module.context);
    listing.unlock();
    if (!has_hooks) {
        // The driver reads the image in words, and an embedded array has no alignment.
        static const auto* const image = new std::string(embedded::hooks_fatbin());
        check(api.sanitizerAddPatches(image->data(), module.context), "loading the hooks for this GPU");
        listing.lock();
        contexts_with_hooks_.insert(module.context);
        listing.unlock();
    }

    const char* doing = "patching a module";
    check(api.sanitizerPatchInstructions(SANITIZER_INSTRUCTION_BLOCK_ENTER, module.handle,
                                         "smscope_block_enter"),
          doing);
    if (settings().depth >= spool::Depth::blocks) {
        check(api.sanitizerPatchInstructions(SANITIZER_INSTRUCTION_BLOCK_EXIT, module.handle,
                                             "smscope_block_exit"),
              doing);
    }
    check(api.sanitizerPatchModule(module.handle), doing);
    listing.lock();
    patched_.insert(module.handle);
}

bool Patcher::is_patched(CUmodule module) {
    const std::lock_guard lock(listing_);
    return patched_.contains(module);
}

void Patcher::forget(CUmodule module) {
    const std::lock_guard lock(listing_);
    patched_.erase(module);
}

void Patcher::forget(CUcontext context) {
    const std::lock_guard lock(listing_);
    contexts_with_hooks_.erase(context);
}

} // namespace smscope::inject
