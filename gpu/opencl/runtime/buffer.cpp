#include "gpu/opencl/runtime/buffer.h"

#include "core/base/units.h"

#include <algorithm>

namespace smscope::opencl {
namespace {

/// A multiple of any device's alignment.
constexpr size_t guard_bytes = 64 << 10;
constexpr char guard_byte = 0x5a;

} // namespace

Buffer::Buffer(cl_context context, cl_command_queue queue, size_t bytes)
    : queue_(queue), bytes_(std::max<size_t>(bytes, 1)) {
    const std::string doing = "making a buffer of " + format_bytes(static_cast<std::int64_t>(bytes_));
    whole_ =
        create(doing, api().clCreateBuffer, context, CL_MEM_READ_WRITE, bytes_ + 2 * guard_bytes, nullptr);
    const cl_buffer_region region{guard_bytes, bytes_};
    inside_ = create(doing, api().clCreateSubBuffer, whole_.get(), CL_MEM_READ_WRITE,
                     CL_BUFFER_CREATE_TYPE_REGION, &region);
    fill(0, guard_bytes, guard_byte);
    fill(guard_bytes + bytes_, guard_bytes, guard_byte);
}

void Buffer::fill(size_t offset, size_t count, char byte) const {
    check(api().clEnqueueFillBuffer(queue_, whole_.get(), &byte, 1, offset, count, 0, nullptr, nullptr),
          "filling a buffer");
    check(api().clFinish(queue_), "filling a buffer");
}

void Buffer::read(size_t offset, size_t count, void* target) const {
    check(
        api().clEnqueueReadBuffer(queue_, whole_.get(), CL_TRUE, offset, count, target, 0, nullptr, nullptr),
        "reading a buffer");
}

void Buffer::zero() const {
    fill(guard_bytes, bytes_, 0);
}

void Buffer::upload(std::string_view data) const {
    check(api().clEnqueueWriteBuffer(queue_, whole_.get(), CL_FALSE, guard_bytes, data.size(), data.data(), 0,
                                     nullptr, nullptr),
          "writing a buffer");
    check(api().clFinish(queue_), "writing a buffer");
}

void Buffer::copy_from(const Buffer& other) const {
    check(api().clEnqueueCopyBuffer(queue_, other.whole_.get(), whole_.get(), guard_bytes, guard_bytes,
                                    bytes_, 0, nullptr, nullptr),
          "copying a buffer");
    check(api().clFinish(queue_), "copying a buffer");
}

void Buffer::download(void* target, size_t count) const {
    read(guard_bytes, count, target);
}

bool Buffer::guards_are_whole() const {
    std::string guards(2 * guard_bytes, '\0');
    read(0, guard_bytes, guards.data());
    read(guard_bytes + bytes_, guard_bytes, guards.data() + guard_bytes);
    return guards.find_first_not_of(guard_byte) == std::string::npos;
}

} // namespace smscope::opencl
