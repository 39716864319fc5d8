#pragma once

#include "gpu/cuda/inject/session/imports.h"

// sanitizer.h would define again some old types that cupti.h has, so its parts are included one by one.
#include <cupti.h>
#include <sanitizer_callbacks.h>
#include <sanitizer_driver_cbid.h>
#include <sanitizer_memory.h>
#include <sanitizer_patching.h>
#include <sanitizer_result.h>
#include <sanitizer_stream.h>

#include <vector>

namespace smscope::inject {

struct Sanitizer : Imports {
    Sanitizer();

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
};

const Sanitizer& sanitizer();
/// `doing` completes "The Sanitizer API failed while ...".
void check(SanitizerResult result, const char* doing);

/// One that CUPTI has no like of. It comes from inside the driver, and may call only the Sanitizer API.
struct SanitizerCallback {
    Sanitizer_CallbackDomain domain = SANITIZER_CB_DOMAIN_INVALID;
    Sanitizer_CallbackId id = 0;
    void (*handler)(const void* data) = nullptr;
};

/// Starts telling the listener() what it has asked to hear, and `others` theirs. Leaves a note if another
/// profiler was there first.
void listen_through_sanitizer(std::vector<SanitizerCallback> others);

} // namespace smscope::inject
