#include "gpu/opencl/runtime/api.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "gpu/system/shared_library.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace smscope::opencl {
namespace {

struct KnownResult {
    cl_int code;
    std::string_view name;
    ErrorKind kind;
};

#define SMSCOPE_RESULT(name, kind)                                                                           \
    KnownResult {                                                                                            \
        name, #name, ErrorKind::kind                                                                         \
    }
constexpr std::array known_results{SMSCOPE_RESULT(CL_DEVICE_NOT_AVAILABLE, no_gpu),
                                   SMSCOPE_RESULT(CL_COMPILER_NOT_AVAILABLE, no_gpu),
                                   SMSCOPE_RESULT(CL_MEM_OBJECT_ALLOCATION_FAILURE, does_not_fit),
                                   SMSCOPE_RESULT(CL_OUT_OF_HOST_MEMORY, does_not_fit),
                                   SMSCOPE_RESULT(CL_INVALID_BUFFER_SIZE, does_not_fit),
                                   SMSCOPE_RESULT(CL_INVALID_WORK_GROUP_SIZE, does_not_fit),
                                   SMSCOPE_RESULT(CL_INVALID_WORK_ITEM_SIZE, does_not_fit),
                                   SMSCOPE_RESULT(CL_INVALID_GLOBAL_WORK_SIZE, does_not_fit),
                                   SMSCOPE_RESULT(CL_INVALID_ARG_SIZE, bad_input),
                                   SMSCOPE_RESULT(CL_INVALID_ARG_VALUE, bad_input),
                                   SMSCOPE_RESULT(CL_OUT_OF_RESOURCES, gpu_fault),
                                   SMSCOPE_RESULT(CL_INVALID_COMMAND_QUEUE, gpu_fault)};
#undef SMSCOPE_RESULT

/// PoCL binds its nth thread to core n, and aborts if the process may not use that core.
bool pocl_can_bind_its_threads() {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
        return false;
    }
    int threads = CPU_COUNT(&allowed);
    for (const char* variable : {"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"}) {
        if (const char* count = std::getenv(variable)) {
            threads = static_cast<int>(std::clamp<double>(parse_number(count).value_or(0), 0, CPU_SETSIZE));
        }
    }
    for (int core = 0; core < threads; ++core) {
        if (!CPU_ISSET(core, &allowed)) {
            return false;
        }
    }
    return true;
}

Api load_api() {
    // Unbound, two of PoCL's threads may take turns on one core.
    if (pocl_can_bind_its_threads()) {
        setenv("POCL_AFFINITY", "1", 0);
    }
    // NVIDIA's compiler tells a kernel's registers only when it does not take it from its cache.
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    const SharedLibrary library({"libOpenCL.so.1"});
    if (!library.loaded()) {
        fail(ErrorKind::no_gpu,
             "The OpenCL loader, libOpenCL.so.1, was not found. Without it, .cl files cannot run, and only "
             "NVIDIA's GPUs can be measured. Install ocl-icd-libopencl1.");
    }
    Api loaded{.path = library.path()};
#define SMSCOPE_LOAD(name) loaded.name = SMSCOPE_SYMBOL(library, name);
    SMSCOPE_OPENCL_FUNCTIONS(SMSCOPE_LOAD)
#undef SMSCOPE_LOAD
    return loaded;
}

} // namespace

const Api& api() {
    static const Api loaded = load_api();
    return loaded;
}

void check(cl_int result, std::string_view doing) {
    if (result == CL_SUCCESS) {
        return;
    }
    const auto* const known = std::ranges::find(known_results, result, &KnownResult::code);
    if (known == known_results.end()) {
        fail(ErrorKind::gpu_fault, "OpenCL failed with error {} while {}.", result, doing);
    }
    fail(known->kind, "OpenCL failed with {} while {}.", known->name, doing);
}

} // namespace smscope::opencl
