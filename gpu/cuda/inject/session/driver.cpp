#include "gpu/cuda/inject/session/driver.h"

#include "gpu/cuda/inject/session/session.h"

#include <cstdio>
#include <cstring>
#include <map>
#include <stdexcept>

namespace smscope::inject {
namespace {

struct DescribedGpus {
    std::mutex mutex;
    std::map<CUdevice, std::string> names;
};

std::string write_gpu(CUdevice device) {
    const char* doing = "asking about the GPU";
    const auto attribute = [&](CUdevice_attribute which) {
        int value = 0;
        check(driver().cuDeviceGetAttribute(&value, which, device), doing);
        return value;
    };
    spool::Gpu gpu{.ordinal = device, .sm_count = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)};
    std::snprintf(gpu.architecture.data(), gpu.architecture.size(), "sm_%d%d",
                  attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                  attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
    CUuuid uuid{};
    check(driver().device_uuid(&uuid, device), doing);
    std::memcpy(gpu.uuid.data(), uuid.bytes, gpu.uuid.size());
    driver().cuDeviceGetPCIBusId(gpu.pci_bus_id.data(), gpu.pci_bus_id.size() - 1, device);
    std::array<char, 256> name{};
    check(driver().cuDeviceGetName(name.data(), name.size() - 1, device), doing);
    writer().write(gpu, name.data());
    return name.data();
}

} // namespace

const Driver& driver() {
    return immortal<Driver>();
}

std::string name_of(CUresult result) {
    const char* name = nullptr;
    driver().cuGetErrorName(result, &name);
    return name != nullptr ? name : std::to_string(result);
}

void check(CUresult result, const char* doing) {
    if (result != CUDA_SUCCESS) {
        throw std::runtime_error(std::string("Recording failed while ") + doing + ": " + name_of(result) +
                                 ".");
    }
}

CUstream new_urgent_stream() {
    // The driver clamps this to its highest priority, which keeps us out of the program's queues.
    CUstream stream = nullptr;
    check(driver().cuStreamCreateWithPriority(&stream, CU_STREAM_NON_BLOCKING, -100), "making a stream");
    return stream;
}

bool has_happened(CUevent event) {
    const CUresult status = driver().cuEventQuery(event);
    if (status != CUDA_ERROR_NOT_READY) {
        check(status, "waiting for the program's kernels, which reported");
    }
    return status == CUDA_SUCCESS;
}

int attribute_of(CUfunction function, CUfunction_attribute attribute) {
    int value = -1;
    return driver().cuFuncGetAttribute(&value, attribute, function) == CUDA_SUCCESS ? value : -1;
}

std::optional<LoadedFunction> function_behind(CUfunction handle) {
    LoadedFunction loaded{.function = handle};
    if (driver().cuFuncGetModule(&loaded.module, handle) == CUDA_SUCCESS) {
        return loaded;
    }
    if (driver().cuKernelGetFunction(&loaded.function, reinterpret_cast<CUkernel>(handle)) == CUDA_SUCCESS &&
        driver().cuFuncGetModule(&loaded.module, loaded.function) == CUDA_SUCCESS) {
        return loaded;
    }
    return std::nullopt;
}

std::string describe_gpu(CUdevice device) {
    auto& described = immortal<DescribedGpus>();
    const std::lock_guard lock(described.mutex);
    std::string& name = described.names[device];
    if (name.empty()) {
        name = write_gpu(device);
    }
    return name;
}

InContext::InContext(CUcontext context) {
    check(driver().cuCtxPushCurrent(context), "entering the program's context");
    driver().cuThreadExchangeStreamCaptureMode(&mode_);
}

void InContext::for_good(CUcontext context) {
    check(driver().cuCtxPushCurrent(context), "entering the program's context");
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    driver().cuThreadExchangeStreamCaptureMode(&mode);
}

InContext::~InContext() {
    driver().cuThreadExchangeStreamCaptureMode(&mode_);
    CUcontext left = nullptr;
    driver().cuCtxPopCurrent(&left);
}

} // namespace smscope::inject
