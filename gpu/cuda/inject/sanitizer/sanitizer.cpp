#include "gpu/cuda/inject/sanitizer/sanitizer.h"

#include "gpu/cuda/inject/calls/listener.h"
#include "gpu/cuda/inject/session/driver.h"
#include "gpu/cuda/inject/session/session.h"

#include <cstdlib>
#include <stdexcept>

namespace smscope::inject {
namespace {

static_assert(unsigned{SANITIZER_CBID_DRIVER_API_cuLaunchKernel} == SMSCOPE_CALL(cuLaunchKernel) &&
              unsigned{SANITIZER_CBID_DRIVER_API_cuGraphExecUpdate_v2} == SMSCOPE_CALL(cuGraphExecUpdate_v2));

using OtherCallbacks = std::vector<SanitizerCallback>;

std::atomic<bool> heard_of_a_context = false;

/// Second to CUPTI, the Sanitizer API reports no error and then stays silent.
void check_for_silence() {
    if (!is_original_process() || heard_of_a_context) {
        return;
    }
    int devices = 0;
    driver().cuDeviceGetCount(&devices);
    for (CUdevice device = 0; device < devices; ++device) {
        unsigned flags = 0;
        int active = 0;
        if (driver().cuDevicePrimaryCtxGetState(device, &flags, &active) == CUDA_SUCCESS && active != 0) {
            writer().note(NoteCode::other_profiler);
        }
    }
}

void on_sanitizer_resource(Sanitizer_CallbackId id, const void* data) {
    heard_of_a_context = true;
    const auto* module = static_cast<const Sanitizer_ResourceModuleData*>(data);
    if (id == SANITIZER_CBID_RESOURCE_MODULE_LOADED) {
        listener().report_loaded({.context = module->context,
                                  .id = reinterpret_cast<std::uintptr_t>(module->module),
                                  .handle = module->module,
                                  .cubin = std::as_bytes(std::span(module->pCubin, module->cubinSize))});
    } else if (id == SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING) {
        listener().report_unloading(reinterpret_cast<std::uintptr_t>(module->module));
    } else if (id == SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
        listener().report_context_ending(static_cast<const Sanitizer_ResourceContextData*>(data)->context);
    }
}

void on_sanitizer_call(Sanitizer_CallbackId id, const Sanitizer_CallbackData& call) {
    auto* result = static_cast<CUresult*>(const_cast<void*>(call.functionReturnValue));
    listener().dispatch({.id = id,
                         .name = call.functionName,
                         .arguments = const_cast<void*>(call.functionParams),
                         .result = call.callbackSite == SANITIZER_API_EXIT ? result : nullptr,
                         .context = call.context});
}

void on_sanitizer_callback(void*, Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id,
                           const void* data) {
    if (domain == SANITIZER_CB_DOMAIN_DRIVER_API) {
        on_sanitizer_call(id, *static_cast<const Sanitizer_CallbackData*>(data));
    } else if (domain == SANITIZER_CB_DOMAIN_RESOURCE) {
        on_sanitizer_resource(id, data);
    } else if (!is_own_call) {
        const FlagScope own_call(is_own_call);
        for (const SanitizerCallback& other : immortal<OtherCallbacks>()) {
            if (other.domain == domain && other.id == id) {
                guarded([&] { other.handler(data); });
            }
        }
    }
}

} // namespace

Sanitizer::Sanitizer() : Imports(cuda_settings().library.data()) {}

const Sanitizer& sanitizer() {
    return immortal<Sanitizer>();
}

void check(SanitizerResult result, const char* doing) {
    if (result != SANITIZER_SUCCESS) {
        const char* text = "an unknown error";
        sanitizer().sanitizerGetResultString(result, &text);
        throw std::runtime_error(std::string("The Sanitizer API failed while ") + doing + ": " + text + ".");
    }
}

void listen_through_sanitizer(std::vector<SanitizerCallback> others) {
    immortal<OtherCallbacks>() = std::move(others);
    Sanitizer_SubscriberHandle subscriber = nullptr;
    const SanitizerResult subscribed =
        sanitizer().sanitizerSubscribe(&subscriber, on_sanitizer_callback, nullptr);
    if (subscribed == SANITIZER_ERROR_MAX_LIMIT_REACHED) {
        writer().note(NoteCode::other_profiler);
        return;
    }
    check(subscribed, "starting (it needs a driver at least as new as itself)");
    const auto enable = [&](Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id) {
        return sanitizer().sanitizerEnableCallback(1, subscriber, domain, id);
    };

    // The modules first: should this fail, no launch is heard of, and none meets a stale twin.
    for (const auto id :
         {SANITIZER_CBID_RESOURCE_CONTEXT_CREATION_FINISHED, SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
          SANITIZER_CBID_RESOURCE_MODULE_LOADED, SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING}) {
        check(enable(SANITIZER_CB_DOMAIN_RESOURCE, id), "starting");
    }
    for (const SanitizerCallback& other : immortal<OtherCallbacks>()) {
        check(enable(other.domain, other.id), "starting");
    }
    for (unsigned id = 1; id < Listener::id_limit; ++id) {
        if (listener().wants(id)) {
            // It refuses the numbers of functions newer than itself, which it could not report anyway.
            enable(SANITIZER_CB_DOMAIN_DRIVER_API, id);
        }
    }
    std::atexit(check_for_silence);
}

} // namespace smscope::inject
