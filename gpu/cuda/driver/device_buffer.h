#pragma once

#include "gpu/cuda/driver/driver.h"

namespace smscope {

/// GPU memory in the current context. Its work goes to the default stream, which the measured launches do
/// not wait for: call Gpu::wait() first.
class DeviceBuffer {
public:
    explicit DeviceBuffer(size_t bytes);
    ~DeviceBuffer();
    DeviceBuffer(const DeviceBuffer&) = delete;
    DeviceBuffer& operator=(const DeviceBuffer&) = delete;

    [[nodiscard]] CUdeviceptr address() const { return address_; }
    [[nodiscard]] size_t bytes() const { return bytes_; }

    void zero() const;
    void upload(std::string_view bytes) const;
    void copy_from(const DeviceBuffer& other) const;
    void download(void* target, size_t bytes) const;

    template <typename T>
    [[nodiscard]] T first() const {
        T value{};
        download(&value, sizeof value);
        return value;
    }

private:
    CUdeviceptr address_ = 0;
    size_t bytes_;
};

} // namespace smscope
