#pragma once

#include <cuda.h>

#include <string>

// The library links to none of NVIDIA's: it must load into any program, and bring nothing with it.

#define SMSCOPE_TEXT_OF(name) #name
/// Declares a member that is NVIDIA's function of that name, after cuda.h has added any "_v2".
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name, not an expression
#define SMSCOPE_IMPORT(name)                                                                                 \
    decltype(&::name) name = reinterpret_cast<decltype(&::name)>(find(SMSCOPE_TEXT_OF(name)))
// NOLINTEND(bugprone-macro-parentheses)

namespace smscope::inject {

class Imports {
public:
    /// Prefers a copy that the program has already loaded, under one of `names`. Throws if there is none.
    explicit Imports(const std::string& path, std::initializer_list<const char*> names = {});

protected:
    [[nodiscard]] void* find(const char* name) const;

private:
    std::string path_;
    void* handle_ = nullptr;
};

struct Driver : Imports {
    using Imports::Imports;
    SMSCOPE_IMPORT(cuCtxGetDevice);
    SMSCOPE_IMPORT(cuCtxSetCurrent);
    SMSCOPE_IMPORT(cuDeviceGetAttribute);
    SMSCOPE_IMPORT(cuDeviceGetCount);
    SMSCOPE_IMPORT(cuDeviceGetName);
    SMSCOPE_IMPORT(cuDeviceGetPCIBusId);
    SMSCOPE_IMPORT(cuDevicePrimaryCtxGetState);
    SMSCOPE_IMPORT(cuEventCreate);
    SMSCOPE_IMPORT(cuEventQuery);
    SMSCOPE_IMPORT(cuEventRecord);
    SMSCOPE_IMPORT(cuEventSynchronize);
    SMSCOPE_IMPORT(cuFuncGetAttribute);
    SMSCOPE_IMPORT(cuFuncGetModule);
    SMSCOPE_IMPORT(cuGetErrorName);
    SMSCOPE_IMPORT(cuGraphChildGraphNodeGetGraph);
    SMSCOPE_IMPORT(cuGraphGetNodes);
    SMSCOPE_IMPORT(cuGraphKernelNodeGetParams);
    SMSCOPE_IMPORT(cuGraphNodeGetType);
    SMSCOPE_IMPORT(cuKernelGetFunction);
    SMSCOPE_IMPORT(cuLaunchKernel);
    SMSCOPE_IMPORT(cuMemAlloc);
    SMSCOPE_IMPORT(cuMemHostAlloc);
    SMSCOPE_IMPORT(cuMemcpyDtoHAsync);
    SMSCOPE_IMPORT(cuMemcpyHtoDAsync);
    SMSCOPE_IMPORT(cuMemsetD8Async);
    SMSCOPE_IMPORT(cuModuleGetFunction);
    SMSCOPE_IMPORT(cuModuleLoadData);
    SMSCOPE_IMPORT(cuStreamCreateWithPriority);
    SMSCOPE_IMPORT(cuStreamGetId);
    SMSCOPE_IMPORT(cuStreamGetPriority);

    SMSCOPE_IMPORT(cuStreamSynchronize);
    SMSCOPE_IMPORT(cuThreadExchangeStreamCaptureMode);
    // Newer headers map these to versions that older drivers lack, so they are named outright.
    decltype(&::cuDeviceGetUuid) device_uuid =
        reinterpret_cast<decltype(device_uuid)>(find("cuDeviceGetUuid_v2"));
    decltype(&::cuEventElapsedTime) elapsed_ms =
        reinterpret_cast<decltype(elapsed_ms)>(find("cuEventElapsedTime"));
};

const Driver& driver();

/// Throws unless `result` is success; `doing` completes "Recording failed while ...".
void check(CUresult result, const char* doing);

/// Writes the GPU's description to the spool, once.
void describe_gpu(CUdevice device);

} // namespace smscope::inject
