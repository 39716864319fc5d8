#include "gpu/cuda/inject/blocks/patcher.h"

#include "gpu/cuda/inject/session.h"

#include <stdexcept>

namespace smscope::embedded {
std::string_view hooks_fatbin();
}

namespace smscope::inject {

const Sanitizer& sanitizer() {
    static const auto* const functions = new Sanitizer(settings()->library.data());
    return *functions;
}

void check(SanitizerResult result, const char* doing) {
    if (result != SANITIZER_SUCCESS) {
        const char* text = "an unknown error";
        sanitizer().sanitizerGetResultString(result, &text);
        throw std::runtime_error(std::string("The Sanitizer API failed while ") + doing + ": " + text +
                                 ". Kernel times can be recorded without it.");
    }
}

void Patcher::patch(CUcontext context, CUmodule handle) {
    const auto module = std::make_shared<Module>();
    module->handle = handle;
    {
        const std::lock_guard lock(listing_);
        modules_[handle] = module;
    }
    const std::lock_guard lock(patching_);
    const FlagScope own_code(is_loading_own_code);
    if (!contexts_with_hooks_.contains(context)) {
        // The driver reads the image in words, and an embedded array has no alignment.
        static const auto* const image = new std::string(embedded::hooks_fatbin());
        check(sanitizer().sanitizerAddPatches(image->data(), context), "loading the hooks for this GPU");
        contexts_with_hooks_.insert(context);
    }
    put_hooks(*module, settings()->mode != spool::Mode::starts);
    module->may_change = settings()->mode == spool::Mode::automatic;
}

void Patcher::put_hooks(Module& module, bool with_exit_hook) {
    const Sanitizer& api = sanitizer();
    const char* doing = "patching a module";
    check(api.sanitizerPatchInstructions(SANITIZER_INSTRUCTION_BLOCK_ENTER, module.handle,
                                         "smscope_block_enter"),
          doing);
    if (with_exit_hook) {
        check(api.sanitizerPatchInstructions(SANITIZER_INSTRUCTION_BLOCK_EXIT, module.handle,
                                             "smscope_block_exit"),
              doing);
    }
    check(api.sanitizerPatchModule(module.handle), doing);
    module.has_entry_hook = true;
    module.has_exit_hook = with_exit_hook;
}

void Patcher::update(Module& module) {
    if (!module.wants_change() || module.running > 0) {
        return;
    }
    const std::lock_guard lock(patching_);
    const FlagScope own_code(is_loading_own_code);
    if (module.may_change.exchange(false)) {
        check(sanitizer().sanitizerUnpatchModule(module.handle), "taking the exit hook off a module");
        module.has_entry_hook = false;
        module.has_exit_hook = false;
        put_hooks(module, false);
    }
}

void Patcher::forget(CUmodule module) {
    const std::lock_guard lock(listing_);
    modules_.erase(module);
}

void Patcher::forget(CUcontext context) {
    const std::lock_guard lock(patching_);
    contexts_with_hooks_.erase(context);
}

std::shared_ptr<Module> Patcher::find(CUmodule module) {
    const std::lock_guard lock(listing_);
    const auto found = modules_.find(module);
    return found != modules_.end() ? found->second : nullptr;
}

} // namespace smscope::inject
