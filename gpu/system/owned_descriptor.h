#pragma once

#include <unistd.h>

#include <utility>

namespace smscope {

/// Closes a file descriptor, if it has one.
class OwnedDescriptor {
public:
    OwnedDescriptor() = default;
    explicit OwnedDescriptor(int descriptor) : descriptor_(descriptor) {}
    ~OwnedDescriptor() { reset(); }
    OwnedDescriptor(const OwnedDescriptor&) = delete;
    OwnedDescriptor& operator=(const OwnedDescriptor&) = delete;

    [[nodiscard]] int get() const { return descriptor_; }
    void reset(int descriptor = -1) {
        if (const int old = std::exchange(descriptor_, descriptor); old >= 0) {
            close(old);
        }
    }

private:
    int descriptor_ = -1;
};

} // namespace smscope
