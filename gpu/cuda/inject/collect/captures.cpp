#include "gpu/cuda/inject/collect/captures.h"

#include "gpu/cuda/inject/calls/listener.h"
#include "gpu/cuda/inject/session/driver.h"
#include "gpu/cuda/inject/session/session.h"

#include <algorithm>
#include <string_view>

namespace smscope::inject {
namespace {

struct Captures {
    std::mutex mutex;
    std::atomic<int> open = 0;
};

void count_captures(int change) {
    auto& captures = immortal<Captures>();
    const std::lock_guard lock(captures.mutex);
    captures.open = std::max(0, captures.open + change);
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

/// Its arguments are unknown, so a capture counts as open until such a function has ended it without error.
void on_newer_stream_call(const DriverCall& call) {
    const std::string_view name = call.name != nullptr ? call.name : "";
    if (name.starts_with("cuStreamBegin")) {
        on_begin_capture(call);
    } else if (name.starts_with("cuStreamEnd") && call.has_succeeded()) {
        count_captures(-1);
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

std::unique_lock<std::mutex> hold_captures_back() {
    return std::unique_lock(immortal<Captures>().mutex);
}

} // namespace smscope::inject
