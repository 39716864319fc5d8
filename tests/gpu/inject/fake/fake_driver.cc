#include "tests/gpu/inject/fake/fake_driver.h"

#include "tests/gpu/inject/fake/fake_kernels.h"

#include <dlfcn.h>
#include <elf.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <list>

struct CUevent_st {
    std::atomic<std::int64_t> recorded_ns = 0;
    std::atomic<bool> is_behind_endless_kernel = false;
};

namespace smscope::fake {
namespace {

constexpr std::array<size_t, 2> parameter_bytes{sizeof(void*), sizeof(unsigned)};
constexpr const char* timer_kernel = "smscope_read_timer";

/// A module that is loaded after another was unloaded gets its handles, as it may from the real driver.
std::list<CUmod_st> modules;
std::list<CUfunc_st> functions;

template <typename T>
T value_in(const std::vector<char>& bytes) {
    T value{};
    std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
    return value;
}

unsigned mark_in(const std::string& image) {
    const std::uint32_t first = mark_base + 1;
    return image.find(reinterpret_cast<const char*>(&first), 0, sizeof first) != std::string::npos ? 1 : 2;
}

CUresult load_module(CUmodule* handle, const void* image, bool is_twin) {
    static unsigned last_id = 0;
    if (conditions().has_endless_kernel) {
        misuse("a module was loaded while a kernel ran, which is a deadlock");
    }
    auto module = std::ranges::find(modules, false, &CUmod_st::is_loaded);
    if (module == modules.end()) {
        module = modules.emplace(modules.end());
    }
    *module = {.id = ++last_id, .image = image_at(image), .is_twin = is_twin};
    *handle = &*module;
    report_module(CUPTI_CBID_RESOURCE_MODULE_LOADED, *handle);
    return CUDA_SUCCESS;
}

} // namespace

Conditions& conditions() {
    static Conditions current;
    return current;
}

std::string image_at(const void* image) {
    Elf64_Ehdr header{};
    std::memcpy(&header, image, sizeof header);
    if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
        return static_cast<const char*>(image);
    }
    return {static_cast<const char*>(image), std::max(header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr),
                                                      header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr))};
}

KernelRun::KernelRun(const CUDA_KERNEL_NODE_PARAMS& given)
    : function(given.func), blocks(given.gridDimX), threads(given.blockDimX) {
    const auto copy = [&](size_t size) {
        const auto* bytes = static_cast<const char*>(given.kernelParams[arguments.size()]);
        arguments.emplace_back(bytes, bytes + size);
    };
    copy(parameter_bytes[0]);
    if (function->name == timer_kernel) {
        return;
    }
    copy(parameter_bytes[1]);
    if (function->module->is_twin) {
        copy(FakeTwin(function->module->image, function->name).added_bytes());
    }
}

CUDA_KERNEL_NODE_PARAMS KernelRun::parameters() {
    pointers.clear();
    for (std::vector<char>& argument : arguments) {
        pointers.push_back(argument.data());
    }
    return {function, blocks, 1, 1, threads, 1, 1, 0, pointers.data()};
}

void KernelRun::run() const {
    CUmod_st& module = *function->module;
    if (!module.is_loaded) {
        misuse("a kernel of an unloaded module was run");
    }
    if (function->name == timer_kernel) {
        const std::array readings{gpu_now_ns(), gpu_now_ns() + 32};
        std::memcpy(value_in<void*>(arguments[0]), readings.data(), sizeof readings);
        return;
    }
    std::printf("%s of module %u: %u blocks, argument %u", function->name.c_str(), mark_in(module.image),
                blocks, value_in<unsigned>(arguments[1]));
    if (function->name == "scaled") {
        std::printf(", factor %u",
                    value_in<unsigned>(module.variables.at(module.is_twin ? "smscope_constants" : "factor")));
    }
    std::printf(", shared memory up to %d\n",
                function->attributes[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES]);
    std::fputs(module.is_twin ? "T" : "o", stderr);
    if (module.is_twin) {
        FakeTwin(module.image, function->name).run({blocks, (threads + 31) / 32}, arguments[2].data());
    }
}

} // namespace smscope::fake

using namespace smscope::fake;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

CUresult cuInit(unsigned) {
    if (const char* library = std::getenv("CUDA_INJECTION64_PATH")) {
        reinterpret_cast<int (*)()>(dlsym(dlopen(library, RTLD_NOW), "InitializeInjection"))();
    }
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext* context) {
    *context = reinterpret_cast<CUcontext>(&modules);
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx_v2(CUstream, CUcontext* context, CUgreenCtx*) {
    return cuCtxGetCurrent(context);
}

CUresult cuStreamGetId(CUstream stream, unsigned long long* id) {
    *id = reinterpret_cast<std::uintptr_t>(stream) + 1;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
    const std::map<CUdevice_attribute, int> values{
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 132},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
        {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 2'000'000},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 32},
        {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 65'536},
        {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 65'536},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 227 << 10},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 228 << 10}};
    *value = values.contains(attribute) ? values.at(attribute) : 0;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice) {
    std::snprintf(name, size, "Fake GPU");
    return CUDA_SUCCESS;
}

CUresult cuProfilerStart() {
    return reported(CUPTI_DRIVER_TRACE_CBID_cuProfilerStart, nullptr, [] { return CUDA_SUCCESS; });
}

CUresult cuProfilerStop() {
    return reported(CUPTI_DRIVER_TRACE_CBID_cuProfilerStop, nullptr, [] { return CUDA_SUCCESS; });
}

CUresult cuMemHostAlloc(void** address, size_t bytes, unsigned) {
    *address = std::malloc(bytes);
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
    return cuMemHostAlloc(reinterpret_cast<void**>(address), bytes, 0);
}

CUresult cuMemcpyDtoHAsync(void* target, CUdeviceptr source, size_t bytes, CUstream) {
    std::memcpy(target, reinterpret_cast<const void*>(source), bytes);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr target, const void* source, size_t bytes, CUstream) {
    std::memcpy(reinterpret_cast<void*>(target), source, bytes);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr target, CUdeviceptr source, size_t bytes, CUstream stream) {
    return cuMemcpyDtoHAsync(reinterpret_cast<void*>(target), source, bytes, stream);
}

CUresult cuMemsetD8Async(CUdeviceptr target, unsigned char value, size_t bytes, CUstream) {
    std::memset(reinterpret_cast<void*>(target), value, bytes);
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent* event, unsigned) {
    *event = new CUevent_st;
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream) {
    event->recorded_ns = gpu_now_ns();
    return CUDA_SUCCESS;
}

CUresult cuCtxRecordEvent(CUcontext, CUevent event) {
    event->is_behind_endless_kernel = conditions().has_endless_kernel.load();
    return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent event) {
    return event->is_behind_endless_kernel && conditions().has_endless_kernel ? CUDA_ERROR_NOT_READY
                                                                              : CUDA_SUCCESS;
}

#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float* ms, CUevent start, CUevent end) {
    *ms = static_cast<float>(end->recorded_ns - start->recorded_ns) / 1e6F;
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
    const bool is_twin = is_inside_call();
    cuModuleLoadData_params call{module, image};
    const auto load = [&] { return load_module(module, image, is_twin); };
    return conditions().hides_load_calls ? load()
                                         : reported(CUPTI_DRIVER_TRACE_CBID_cuModuleLoadData, &call, load);
}

CUresult cuModuleUnload(CUmodule module) {
    report_module(CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING, module);
    module->is_loaded = false;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* handle, CUmodule module, const char* name) {
    auto function = std::ranges::find_if(
        functions, [&](const CUfunc_st& one) { return one.module == module && one.name == name; });
    if (function == functions.end()) {
        function = functions.insert(functions.end(), {.module = module, .name = name});
    }
    *handle = &*function;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t*, CUmodule module, const char* name) {
    if (module->image.find(name) == std::string::npos) {
        return CUDA_ERROR_NOT_FOUND;
    }
    std::vector<char>& bytes = module->variables.try_emplace(name, 256).first->second;
    *address = reinterpret_cast<CUdeviceptr>(bytes.data());
    return CUDA_SUCCESS;
}

CUresult cuFuncGetModule(CUmodule* module, CUfunction function) {
    *module = function->module;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char** name, CUfunction function) {
    *name = function->name.c_str();
    return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction, size_t index, size_t* offset, size_t* bytes) {
    if (index >= 2) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    *offset = index * sizeof(void*);
    *bytes = parameter_bytes[index];
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
    *value = function->attributes[attribute];
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    cuFuncSetAttribute_params call{function, attribute, value};
    return reported(CUPTI_DRIVER_TRACE_CBID_cuFuncSetAttribute, &call, [&] {
        function->attributes[attribute] = value;
        return CUDA_SUCCESS;
    });
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned,
                        unsigned, unsigned, CUstream stream, void** parameters, void**) {
    cuLaunchKernel_params call{function, blocks, 1, 1, threads, 1, 1, 0, stream, parameters, nullptr};
    return reported(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, &call, [&] {
        if (blocks == 0 ||
            (conditions().refuses_twins && call.f->module->is_twin && call.f->name != timer_kernel)) {
            return CUDA_ERROR_INVALID_VALUE;
        }
        KernelRun(
            {.func = call.f, .gridDimX = blocks, .blockDimX = threads, .kernelParams = call.kernelParams})
            .run();
        return CUDA_SUCCESS;
    });
}

} // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
