#pragma once

#include "gpu/opencl/runtime/api.h"

namespace smscope::opencl {

/// Device memory, with a guard on each side that shows when a kernel has written just outside it. Each call
/// returns when its work is done.
class Buffer {
public:
    /// `queue` must outlive the buffer.
    Buffer(cl_context context, cl_command_queue queue, size_t bytes);

    /// For a kernel's argument.
    [[nodiscard]] cl_mem handle() const { return inside_.get(); }
    [[nodiscard]] size_t bytes() const { return bytes_; }

    void zero() const;
    void upload(std::string_view data) const;
    void copy_from(const Buffer& other) const;
    void download(void* target, size_t count) const;
    [[nodiscard]] bool guards_are_whole() const;

private:
    void fill(size_t offset, size_t count, char byte) const;
    void read(size_t offset, size_t count, void* target) const;

    cl_command_queue queue_;
    size_t bytes_;
    Owned<cl_mem> whole_;
    Owned<cl_mem> inside_;
};

} // namespace smscope::opencl
