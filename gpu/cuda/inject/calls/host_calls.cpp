#include "gpu/cuda/inject/calls/host_calls.h"

#include "gpu/cuda/inject/calls/listener.h"
#include "gpu/cuda/inject/session/selection.h"

#include <algorithm>

namespace smscope::inject {
namespace {

void on_profiler_call(const DriverCall& call) {
    if (call.is_entry()) {
        const bool on = call.id == SMSCOPE_CALL(cuProfilerStart);
        immortal<Selection>().set_profiling(on);
        writer().write(spool::Profiling{.on = on, .host_ns = spool::host_now_ns()});
    }
}

bool can_hold_host_up(std::string_view function) {
    constexpr std::array words{"Synchronize",  "cuMemcpy",       "cuMemAlloc",
                               "cuMemFree",    "cuMemHostAlloc", "Register",
                               "cuModuleLoad", "cuLibraryLoad",  "cuGraphInstantiate"};
    return std::ranges::any_of(words, [&](const char* word) { return function.find(word) != function.npos; });
}

void on_any_call(const DriverCall& call) {
    thread_local std::int64_t entered_ns = 0;
    if (call.is_entry()) {
        entered_ns = spool::host_now_ns();
    } else if (entered_ns != 0 && call.name != nullptr && can_hold_host_up(call.name)) {
        // The suffixes _v2 and _ptsz mean nothing to the reader.
        const std::string_view name = call.name;
        writer().write(
            spool::HostWait{.thread = thread_id(), .start_ns = entered_ns, .end_ns = spool::host_now_ns()},
            name.substr(0, name.find('_')));
    }
}

} // namespace

void watch_profiler_range() {
    listener().on({SMSCOPE_CALL(cuProfilerStart), SMSCOPE_CALL(cuProfilerStop)}, on_profiler_call);
}

void watch_host_waits() {
    listener().on_each_between(1, Listener::id_limit, on_any_call);
}

} // namespace smscope::inject
