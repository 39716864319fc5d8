#include "gpu/cuda/inject/session/streams.h"

#include "gpu/cuda/inject/session/driver.h"
#include "gpu/cuda/inject/session/session.h"

#include <unordered_map>

namespace smscope::inject {
namespace {

/// By id, which unlike a handle is never used again.
struct KnownStreams {
    std::mutex mutex;
    std::unordered_map<std::int64_t, StreamFacts> facts;
};

int sms_of(CUcontext context, CUgreenCtx green) {
    if (green != nullptr) {
        CUdevResource resource{};
        driver().cuGreenCtxGetDevResource(green, &resource, CU_DEV_RESOURCE_TYPE_SM);
        return static_cast<int>(resource.sm.smCount);
    }
    const InContext inside(context);
    CUdevice device = 0;
    int sms = 0;
    if (driver().cuCtxGetDevice(&device) == CUDA_SUCCESS) {
        driver().cuDeviceGetAttribute(&sms, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
    }
    return sms;
}

StreamFacts ask_about(CUstream stream, std::int64_t id) {
    StreamFacts facts{.stream = {.id = id}};
    driver().cuStreamGetPriority(stream, &facts.stream.priority);
    CUgreenCtx green = nullptr;
    if (driver().stream_contexts != nullptr &&
        driver().stream_contexts(stream, &facts.context, &green) == CUDA_SUCCESS) {
        facts.stream.sms = sms_of(facts.context, green);
    }
    return facts;
}

} // namespace

bool runs_work(CUstream stream) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    return driver().cuStreamIsCapturing(stream, &status) == CUDA_SUCCESS &&
           status == CU_STREAM_CAPTURE_STATUS_NONE;
}

StreamFacts facts_of(CUstream stream) {
    unsigned long long asked = 0;
    check(driver().cuStreamGetId(stream, &asked), "asking about a stream");
    const auto id = static_cast<std::int64_t>(asked);
    auto& known = immortal<KnownStreams>();
    std::unique_lock lock(known.mutex);
    if (const auto found = known.facts.find(id); found != known.facts.end()) {
        return found->second;
    }
    lock.unlock();
    const StreamFacts facts = ask_about(stream, id);
    if (on_new_stream != nullptr) {
        on_new_stream(stream, facts);
    }
    lock.lock();
    known.facts[id] = facts;
    return facts;
}

} // namespace smscope::inject
