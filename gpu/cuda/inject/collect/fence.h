#pragma once

#include <cuda.h>

namespace smscope::inject {

/// Follows the program's stream captures, for the sake of Fence.
void watch_captures();

/// Whether any stream is being captured.
bool is_any_capture_open();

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

private:
    CUcontext context_;
    CUevent event_ = nullptr;
    bool is_standing_ = false;
};

} // namespace smscope::inject
