#include "core/client/incoming_trace.h"

#include "core/trace/share_gpus.h"

namespace smscope {
namespace {

constexpr std::string_view damaged_trace = "the trace arrived damaged";

} // namespace

void IncomingTrace::take(const Frame& frame) {
    if (frame.type != FrameType::trace) {
        return;
    }
    try {
        decoder_.feed(frame.payload);
    } catch (const Error&) {
        link_.fail_as_garbled(damaged_trace);
    }
}

Trace IncomingTrace::finish() {
    if (!decoder_.is_whole()) {
        link_.fail_as_garbled(damaged_trace);
    }
    Trace trace = decoder_.finish();
    share_gpus(trace);
    return trace;
}

} // namespace smscope
