#include "gpu/cuda/inject/collect/collectors.h"

#include "gpu/cuda/inject/calls/listener.h"
#include "gpu/cuda/inject/session/driver.h"
#include "gpu/cuda/inject/session/session.h"

#include <cstdlib>
#include <unordered_map>

namespace smscope::inject {
namespace {

constexpr std::chrono::seconds patience_at_the_end{10};

struct Collectors {
    std::uint64_t reserved_bytes = 0;
    std::mutex making;
    std::mutex listing; ///< Never held while calling CUDA.
    std::unordered_map<CUcontext, Collector*> by_context;
};

std::optional<Collector*> existing_collector(CUcontext context) {
    auto& collectors = immortal<Collectors>();
    const std::lock_guard lock(collectors.listing);
    const auto found = collectors.by_context.find(context);
    return found != collectors.by_context.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<Collector*> all_collectors() {
    auto& collectors = immortal<Collectors>();
    const std::lock_guard lock(collectors.listing);
    std::vector<Collector*> all;
    for (const auto& [context, collector] : collectors.by_context) {
        if (collector != nullptr) {
            all.push_back(collector);
        }
    }
    return all;
}

void finish_at_exit() {
    if (is_original_process()) {
        for (Collector* collector : all_collectors()) {
            collector->flush(patience_at_the_end);
            collector->finish();
        }
    }
}

void on_call_that_may_end_context(const DriverCall& call) {
    if (!call.is_entry()) {
        return;
    }
    // Releasing a context seldom destroys it, so that waits only briefly for kernels that still run.
    const bool is_release = call.id == SMSCOPE_CALL(cuDevicePrimaryCtxRelease) ||
                            call.id == SMSCOPE_CALL(cuDevicePrimaryCtxRelease_v2);
    const PauseScope pause;
    for (Collector* collector : all_collectors()) {
        collector->flush(is_release ? std::chrono::milliseconds(200) : patience_at_the_end);
    }
}

void stop_collector_of(CUcontext context) {
    auto& collectors = immortal<Collectors>();
    std::unique_lock lock(collectors.listing);
    const auto entry = collectors.by_context.extract(context);
    lock.unlock();
    if (entry && entry.mapped() != nullptr) {
        entry.mapped()->stop();
    }
}

Collector* new_collector(CUcontext context, std::uint64_t reserved_bytes) {
    // Handlers run in reverse, and this must run before the CUDA runtime's destroys the context.
    [[maybe_unused]] static const int registered = std::atexit(finish_at_exit);

    const PauseScope pause;
    const InContext inside(context);
    CUdevice device = 0;
    check(driver().cuCtxGetDevice(&device), "asking about the GPU");
    describe_gpu(device);
    return new Collector(context, device, reserved_bytes);
}

} // namespace

void watch_contexts(std::uint64_t reserved_bytes) {
    immortal<Collectors>().reserved_bytes = reserved_bytes;
    listener().on({SMSCOPE_CALL(cuCtxDestroy), SMSCOPE_CALL(cuCtxDestroy_v2),
                   SMSCOPE_CALL(cuDevicePrimaryCtxReset), SMSCOPE_CALL(cuDevicePrimaryCtxReset_v2),
                   SMSCOPE_CALL(cuDevicePrimaryCtxRelease), SMSCOPE_CALL(cuDevicePrimaryCtxRelease_v2)},
                  on_call_that_may_end_context);
    listener().on_context_ending.push_back(stop_collector_of);
}

Collector* collector_of(CUcontext context) {
    if (const auto existing = existing_collector(context)) {
        return *existing;
    }
    auto& collectors = immortal<Collectors>();
    const std::lock_guard making(collectors.making);
    if (const auto existing = existing_collector(context)) {
        return *existing;
    }
    Collector* made = nullptr;
    guarded([&] { made = new_collector(context, collectors.reserved_bytes); });
    const std::lock_guard listing(collectors.listing);
    collectors.by_context[context] = made;
    return made;
}

} // namespace smscope::inject
