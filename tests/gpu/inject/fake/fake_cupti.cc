#include "tests/gpu/inject/fake/fake_driver.h"

#include <cstdio>
#include <cstdlib>
#include <set>

namespace smscope::fake {
namespace {

thread_local int calls_under_way = 0;
CUpti_CallbackFunc subscriber = nullptr;
std::set<std::pair<CUpti_CallbackDomain, unsigned>> enabled_callbacks;

void call_back(CUpti_CallbackDomain domain, unsigned id, const void* data) {
    if (enabled_callbacks.contains({domain, id})) {
        subscriber(nullptr, domain, id, data);
    }
}

CUcontext the_context() {
    CUcontext context = nullptr;
    cuCtxGetCurrent(&context);
    return context;
}

} // namespace

void misuse(const char* what) {
    std::fprintf(stderr, "The driver was misused: %s.\n", what);
    std::abort();
}

CUresult reported(unsigned id, void* arguments, const std::function<CUresult()>& work) {
    ++calls_under_way;
    CUresult result = CUDA_SUCCESS;
    CUpti_CallbackData call{.callbackSite = CUPTI_API_ENTER,
                            .functionName = "",
                            .functionParams = arguments,
                            .functionReturnValue = &result,
                            .context = the_context()};
    call_back(CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
    result = work();
    call.callbackSite = CUPTI_API_EXIT;
    call_back(CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
    --calls_under_way;
    return result;
}

bool is_inside_call() {
    return calls_under_way > 0;
}

void report_module(CUpti_CallbackIdResource event, CUmodule module) {
    CUpti_ModuleResourceData code{
        .moduleId = module->id, .cubinSize = module->image.size(), .pCubin = module->image.data()};
    const CUpti_ResourceData resource{.context = the_context(), .resourceDescriptor = &code};
    call_back(CUPTI_CB_DOMAIN_RESOURCE, event, &resource);
}

} // namespace smscope::fake

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc callback, void*) {
    smscope::fake::subscriber = callback;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t, CUpti_SubscriberHandle, CUpti_CallbackDomain domain,
                                CUpti_CallbackId id) {
    smscope::fake::enabled_callbacks.emplace(domain, id);
    return CUPTI_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
