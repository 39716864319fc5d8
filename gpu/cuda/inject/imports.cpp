#include "gpu/cuda/inject/imports.h"

#include "gpu/cuda/inject/session.h"

#include <dlfcn.h>

#include <cstring>
#include <stdexcept>

namespace smscope::inject {

Imports::Imports(const std::string& path, std::initializer_list<const char*> names) : path_(path) {
    for (const char* name : names) {
        handle_ = handle_ != nullptr ? handle_ : dlopen(name, RTLD_NOW | RTLD_NOLOAD);
    }
    if (handle_ == nullptr) {
        handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    }
    if (handle_ == nullptr) {
        throw std::runtime_error(std::string("Nothing was recorded: ") + dlerror());
    }
}

void* Imports::find(const char* name) const {
    void* function = dlsym(handle_, name);
    if (function == nullptr) {
        throw std::runtime_error("Nothing was recorded: " + path_ + " has no " + name +
                                 ". Recording needs CUDA 12 or later.");
    }
    return function;
}

const Driver& driver() {
    static const auto* const functions = new Driver("libcuda.so.1");
    return *functions;
}

void check(CUresult result, const char* doing) {
    if (result != CUDA_SUCCESS) {
        const char* name = nullptr;
        driver().cuGetErrorName(result, &name);
        throw std::runtime_error(std::string("Recording failed while ") + doing + ": " +
                                 (name != nullptr ? name : std::to_string(result)) + ".");
    }
}

void describe_gpu(CUdevice device) {
    static std::mutex mutex;
    static auto* const described = new std::set<CUdevice>;
    if (const std::lock_guard lock(mutex); !described->insert(device).second) {
        return;
    }
    const auto attribute = [&](CUdevice_attribute which) {
        int value = 0;
        check(driver().cuDeviceGetAttribute(&value, which, device), "asking about the GPU");
        return value;
    };
    spool::Gpu gpu{.ordinal = device,
                   .compute = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                              attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
                   .sm_count = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)};
    CUuuid uuid{};
    check(driver().device_uuid(&uuid, device), "asking about the GPU");
    std::memcpy(gpu.uuid.data(), uuid.bytes, gpu.uuid.size());
    driver().cuDeviceGetPCIBusId(gpu.pci_bus_id.data(), gpu.pci_bus_id.size() - 1, device);
    std::array<char, 256> name{};
    check(driver().cuDeviceGetName(name.data(), name.size() - 1, device), "asking about the GPU");
    writer().write(gpu, name.data());
}

} // namespace smscope::inject
