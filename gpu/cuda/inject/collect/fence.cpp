#include "gpu/cuda/inject/collect/fence.h"

#include "gpu/cuda/inject/calls/listener.h"
#include "gpu/cuda/inject/session/driver.h"
#include "gpu/cuda/inject/session/session.h"

namespace smscope::inject {
namespace {

struct Captures {
    std::mutex mutex; ///< Held while a fence is placed, so that none begins meanwhile.
    std::atomic<int> open = 0;
};

void count_captures(int change) {
    auto& captures = immortal<Captures>();
    const std::lock_guard lock(captures.mutex);
    captures.open += change;
}

void on_begin_capture(const DriverCall& call) {
    if (call.is_entry()) {
        count_captures(+1);
    } else if (!call.has_succeeded()) {
        count_captures(-1);
    }
}

void on_end_capture(const DriverCall& call) {
    // A capture that was spoiled ends too, with an error.
    thread_local bool was_capturing = false;
    CUstream stream = call.as<cuStreamEndCapture_params>().hStream;
    if (stream == nullptr && call.id == SMSCOPE_CALL(cuStreamEndCapture_ptsz)) {
        stream = CU_STREAM_PER_THREAD;
    }
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    driver().cuStreamIsCapturing(stream, &status);
    const bool is_capturing = status != CU_STREAM_CAPTURE_STATUS_NONE;
    if (std::exchange(was_capturing, is_capturing) && !is_capturing && !call.is_entry()) {
        count_captures(-1);
    }
}

void on_newer_stream_call(const DriverCall& call) {
    if (call.name != nullptr && std::string_view(call.name).starts_with("cuStreamBegin")) {
        on_begin_capture(call);
    }
}

} // namespace

void watch_captures() {
    listener().on({SMSCOPE_CALL(cuStreamBeginCapture), SMSCOPE_CALL(cuStreamBeginCapture_ptsz),
                   SMSCOPE_CALL(cuStreamBeginCapture_v2), SMSCOPE_CALL(cuStreamBeginCapture_v2_ptsz),
                   SMSCOPE_CALL(cuStreamBeginCaptureToGraph), SMSCOPE_CALL(cuStreamBeginCaptureToGraph_ptsz)},
                  on_begin_capture);
    listener().on({SMSCOPE_CALL(cuStreamEndCapture), SMSCOPE_CALL(cuStreamEndCapture_ptsz)}, on_end_capture);
    listener().on_each_between(Listener::first_unknown_id, Listener::id_limit, on_newer_stream_call);
}

bool is_any_capture_open() {
    return immortal<Captures>().open > 0;
}

bool Fence::place() {
    const char* doing = "asking whether the GPU is idle";
    if (event_ == nullptr) {
        check(driver().cuEventCreate(&event_, CU_EVENT_DISABLE_TIMING), doing);
    }
    auto& captures = immortal<Captures>();
    const std::lock_guard lock(captures.mutex);
    if (captures.open > 0) {
        return false;
    }
    check(driver().record_context_event(context_, event_), doing);
    is_standing_ = true;
    return true;
}

bool Fence::has_passed() {
    is_standing_ = !has_happened(event_);
    return !is_standing_;
}

} // namespace smscope::inject
