#include "gpu/cuda/driver/device_buffer.h"

#include "core/base/error.h"

namespace smscope {

DeviceBuffer::DeviceBuffer(size_t bytes) : bytes_(bytes) {
    const CUresult result = cuda().cuMemAlloc(&address_, std::max<size_t>(bytes, 1));
    if (size_t free = 0, total = 0;
        result == CUDA_ERROR_OUT_OF_MEMORY && cuda().cuMemGetInfo(&free, &total) == CUDA_SUCCESS) {
        fail(ErrorKind::does_not_fit,
             "A buffer of {} MiB does not fit in the {} MiB that the GPU has free. Use a smaller problem.",
             bytes >> 20, free >> 20);
    }
    check_cuda(result, "allocating memory");
}

DeviceBuffer::~DeviceBuffer() {
    cuda().cuMemFree(address_);
}

void DeviceBuffer::zero() const {
    check_cuda(cuda().cuMemsetD8(address_, 0, bytes_), "clearing a buffer");
}

void DeviceBuffer::upload(std::string_view bytes) const {
    check_cuda(cuda().cuMemcpyHtoD(address_, bytes.data(), bytes.size()), "filling a buffer");
}

void DeviceBuffer::copy_from(const DeviceBuffer& other) const {
    check_cuda(cuda().cuMemcpyDtoD(address_, other.address_, bytes_), "restoring a buffer");
}

void DeviceBuffer::download(void* target, size_t bytes) const {
    check_cuda(cuda().cuMemcpyDtoH(target, address_, bytes), "reading a buffer");
}

} // namespace smscope
