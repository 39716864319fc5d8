#include "gpu/cuda/driver/kernel.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <array>

namespace smscope {
namespace {

/// A toolkit stamps its PTX with its own version, even where the code needs nothing that new.
bool lower_minor_version(std::string& ptx) {
    const size_t directive = ptx.find(".version");
    const size_t dot = directive == std::string::npos ? directive : ptx.find('.', directive + 1);
    if (dot == std::string::npos || ptx[dot + 1] <= '0' || ptx[dot + 1] > '9') {
        return false;
    }
    --ptx[dot + 1];
    return true;
}

CUmodule load_module(std::string ptx) {
    std::array<char, 8192> log{};
    CUmodule module = nullptr;
    CUresult result = CUDA_SUCCESS;
    do {
        std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
        std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
        result =
            cuda().cuModuleLoadDataEx(&module, ptx.c_str(), options.size(), options.data(), values.data());
    } while (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION && lower_minor_version(ptx));

    if (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
        fail(ErrorKind::bad_input,
             "The PTX is newer than this driver, which supports CUDA {}.{}. Update the driver, or compile "
             "with "
             "an older toolkit.",
             cuda().version / 1000, cuda().version % 1000 / 10);
    }
    if (result == CUDA_ERROR_INVALID_PTX || result == CUDA_ERROR_NO_BINARY_FOR_GPU ||
        result == CUDA_ERROR_INVALID_IMAGE) {
        fail(ErrorKind::bad_input, "The driver cannot compile the PTX for this GPU:\n{}", trim(log.data()));
    }
    check_cuda(result, "loading the kernel");
    return module;
}

} // namespace

Kernel::Kernel(std::string ptx, const std::string& entry) : ptx_(std::move(ptx)), module_(load_module(ptx_)) {
    check_cuda(cuda().cuModuleGetFunction(&function_, module_, entry.c_str()), "finding the kernel");
}

Kernel::~Kernel() {
    cuda().cuModuleUnload(module_);
}

int Kernel::attribute(CUfunction_attribute which) const {
    int value = 0;
    check_cuda(cuda().cuFuncGetAttribute(&value, which, function_), "reading the kernel's resources");
    return value;
}

CUdeviceptr Kernel::variable(const std::string& name) {
    const auto [entry, is_new] = variables_.try_emplace(name);
    // Asking for one that is not there would show as an error under compute-sanitizer.
    if (is_new && ptx_.find(name) != std::string::npos) {
        check_cuda(cuda().cuModuleGetGlobal(&entry->second, nullptr, module_, name.c_str()),
                   "finding a variable");
    }
    return entry->second;
}

void Kernel::set(CUfunction_attribute which, int& current, int wanted) {
    if (current != wanted) {
        check_cuda(cuda().cuFuncSetAttribute(function_, which, wanted), "setting the kernel's resources");
        current = wanted;
    }
}

void Kernel::prepare(const KernelCall& call) {
    constexpr int portable_cluster = 8;
    set(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, dynamic_smem_, call.dynamic_smem);
    set(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, carveout_, call.carveout.value_or(-1));
    set(CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, large_clusters_,
        call.cluster.count() > portable_cluster ? 1 : 0);
}

void Kernel::launch(const KernelCall& call, CUstream stream, std::optional<int> priority) const {
    std::array<CUlaunchAttribute, 2> attributes{};
    CUlaunchConfig config{call.grid.x,
                          call.grid.y,
                          call.grid.z,
                          call.block.x,
                          call.block.y,
                          call.block.z,
                          static_cast<unsigned>(call.dynamic_smem),
                          stream,
                          attributes.data(),
                          0};
    if (call.cluster.count() > 1) {
        CUlaunchAttribute& cluster = attributes.at(config.numAttrs++);
        cluster.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
        cluster.value.clusterDim = {call.cluster.x, call.cluster.y, call.cluster.z};
    }
    if (priority) {
        CUlaunchAttribute& own = attributes.at(config.numAttrs++);
        own.id = CU_LAUNCH_ATTRIBUTE_PRIORITY;
        own.value.priority = *priority;
    }
    std::vector<void*> args;
    args.reserve(call.args.size());
    for (const std::string& arg : call.args) {
        args.push_back(const_cast<char*>(arg.data()));
    }
    const CUresult result = cuda().cuLaunchKernelEx(&config, function_, args.data(), nullptr);
    if (result == CUDA_ERROR_INVALID_CLUSTER_SIZE) {
        fail(ErrorKind::does_not_fit, "The GPU has no room for a cluster of {}. Use a smaller one.",
             to_string(call.cluster));
    }
    check_cuda(result, "launching the kernel");
}

} // namespace smscope
