#pragma once

#include <cuda.h>

#include <atomic>

namespace smscope::inject {

/// Tells when all the work that a context had been given by some moment has ended, without naming any of
/// the program's streams. Use it from one thread at a time, inside an InContext.
class Fence {
public:
    explicit Fence(CUcontext context) : context_(context) {}

    /// Takes that moment to be now. Returns false while the program captures any stream, since the driver
    /// would then spoil the capture.
    bool place();
    /// Whether it was placed, and has_passed() has not yet said so.
    [[nodiscard]] bool is_standing() const { return is_standing_; }
    bool has_passed();

    /// The driver loads a module only once every kernel of the context has ended, and blocks all launches
    /// until then. If running work waits for the host's next call, that is a deadlock. So the recorder loads
    /// none unless this, which waits up to a second, has returned true. The caller holds new launches back,
    /// and counts those that it has let through but the driver may not have yet.
    bool wait_until_idle(const std::atomic<int>& launches_under_way = 0);
    /// False where that would fail at once: during a capture, or while work still runs that it has given up
    /// on.
    bool is_worth_waiting();

private:
    CUcontext context_;
    CUevent event_ = nullptr;
    bool is_standing_ = false;
};

} // namespace smscope::inject
