#include "gpu/cuda/inject/collect/fence.h"

#include "gpu/cuda/inject/collect/captures.h"
#include "gpu/cuda/inject/session/driver.h"

#include <chrono>
#include <thread>

namespace smscope::inject {

bool Fence::place() {
    const char* doing = "asking whether the GPU is idle";
    if (event_ == nullptr) {
        check(driver().cuEventCreate(&event_, CU_EVENT_DISABLE_TIMING), doing);
    }
    const auto lock = hold_captures_back();
    if (is_any_capture_open()) {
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

bool Fence::is_worth_waiting() {
    return !is_any_capture_open() && (!is_standing_ || has_passed());
}

bool Fence::wait_until_idle(const std::atomic<int>& launches_under_way) {
    constexpr std::chrono::seconds patience{1};
    const auto deadline = std::chrono::steady_clock::now() + patience;
    const auto wait_for = [&](const auto& condition) {
        while (!condition()) {
            if (std::chrono::steady_clock::now() > deadline) {
                return false;
            }
            std::this_thread::yield();
        }
        return true;
    };
    return is_worth_waiting() && wait_for([&] { return launches_under_way == 0; }) && place() &&
           wait_for([&] { return has_passed(); });
}

} // namespace smscope::inject
