#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace smscope::opencl {

// clang-format off
#define SMSCOPE_OPENCL_FUNCTIONS(X) \
    X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceIDs) X(clGetDeviceInfo) \
    X(clCreateContext) X(clReleaseContext) X(clCreateCommandQueue) X(clReleaseCommandQueue) X(clFlush) X(clFinish) \
    X(clCreateBuffer) X(clCreateSubBuffer) X(clReleaseMemObject) \
    X(clEnqueueReadBuffer) X(clEnqueueWriteBuffer) X(clEnqueueCopyBuffer) X(clEnqueueFillBuffer) \
    X(clCreateProgramWithSource) X(clBuildProgram) X(clGetProgramInfo) X(clGetProgramBuildInfo) X(clReleaseProgram) \
    X(clCreateKernel) X(clGetKernelInfo) X(clGetKernelArgInfo) X(clGetKernelWorkGroupInfo) X(clSetKernelArg) \
    X(clReleaseKernel) X(clEnqueueNDRangeKernel) X(clGetEventInfo) X(clGetEventProfilingInfo) X(clReleaseEvent)
// clang-format on

/// The functions of the OpenCL loader, which finds each vendor's driver.
struct Api {
#define SMSCOPE_DECLARE(name) decltype(&::name) name = nullptr; // NOLINT(bugprone-macro-parentheses)
    SMSCOPE_OPENCL_FUNCTIONS(SMSCOPE_DECLARE)
#undef SMSCOPE_DECLARE
    std::string path;
};

/// Loads the loader on first use. Fails with ErrorKind::no_gpu, saying what to install.
const Api& api();

/// Fails with the name of `result`, and what was being done.
void check(cl_int result, std::string_view doing);

struct Release {
    void operator()(cl_context context) const { api().clReleaseContext(context); }
    void operator()(cl_command_queue queue) const { api().clReleaseCommandQueue(queue); }
    void operator()(cl_mem memory) const { api().clReleaseMemObject(memory); }
    void operator()(cl_program program) const { api().clReleaseProgram(program); }
    void operator()(cl_kernel kernel) const { api().clReleaseKernel(kernel); }
    void operator()(cl_event event) const { api().clReleaseEvent(event); }
};

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// Calls one of the clCreate functions, whose last argument takes the result.
template <typename Create, typename... Args>
auto create(std::string_view doing, Create function, Args... args) {
    cl_int result = CL_SUCCESS;
    Owned<decltype(function(args..., &result))> made(function(args..., &result));
    check(result, doing);
    return made;
}

/// Calls one of the clGet...Info functions, whose last three arguments take the answer: a number, or text.
template <typename T, typename Get, typename... Args>
T query(Get get, Args... args) {
    constexpr std::string_view doing = "answering a query";
    T value{};
    if constexpr (std::is_same_v<T, std::string>) {
        size_t size = 0;
        check(get(args..., 0, nullptr, &size), doing);
        value.resize(size + 1);
        check(get(args..., value.size(), value.data(), nullptr), doing);
        value.resize(value.find('\0'));
    } else {
        check(get(args..., sizeof value, &value, nullptr), doing);
    }
    return value;
}

} // namespace smscope::opencl
