#include "gpu/cuda/inject/blocks/kernel_list.h"

#include "gpu/cuda/inject/session.h"

namespace smscope::inject {

KernelList::KernelList(Patcher& patcher) : patcher_(patcher), filter_(*settings()) {}

std::shared_ptr<Kernel> KernelList::find(CUfunction function, CUmodule module) {
    const std::lock_guard lock(mutex_);
    auto& kernel = kernels_[{module, function}];
    if (!kernel) {
        kernel = std::make_shared<Kernel>();
        kernel->handle = function;
        kernel->module = patcher_.find(module);
    }
    return kernel;
}

std::shared_ptr<Kernel> KernelList::resolve(CUfunction handle) {
    CUfunction function = handle;
    CUmodule module = nullptr;
    if (driver().cuFuncGetModule(&module, function) != CUDA_SUCCESS &&
        (driver().cuKernelGetFunction(&function, reinterpret_cast<CUkernel>(handle)) != CUDA_SUCCESS ||
         driver().cuFuncGetModule(&module, function) != CUDA_SUCCESS)) {
        return nullptr;
    }
    return find(function, module);
}

std::shared_ptr<Kernel> KernelList::launched_as(CUcontext context, CUfunction handle) {
    const std::lock_guard lock(mutex_);
    return by_handle_[{context, handle}].lock();
}

void KernelList::note_launched_as(CUcontext context, CUfunction handle,
                                  const std::shared_ptr<Kernel>& kernel) {
    const std::lock_guard lock(mutex_);
    by_handle_[{context, handle}] = kernel;
}

void KernelList::forget(CUmodule module) {
    const std::lock_guard lock(mutex_);
    for (auto at = kernels_.lower_bound({module, nullptr});
         at != kernels_.end() && at->first.first == module;) {
        at = kernels_.erase(at);
    }
}

std::optional<std::uint32_t> KernelList::select(Kernel& kernel, const char* symbol) {
    const std::lock_guard lock(mutex_);
    if (!kernel.name) {
        symbol = symbol != nullptr ? symbol : "kernel";
        kernel.name = names_++;
        kernel.matches = filter_.matches(symbol);
        writer().write(spool::Name{*kernel.name}, symbol);
    }
    return kernel.matches && filter_.take() ? kernel.name : std::nullopt;
}

std::shared_ptr<spool::Repeats> KernelList::repeats_of(Kernel& kernel, std::int64_t blocks) {
    const std::lock_guard lock(mutex_);
    auto& repeats = kernel.repeats_by_grid[blocks];
    if (!repeats) {
        repeats = std::make_shared<spool::Repeats>();
    }
    return repeats;
}

bool KernelList::is_selecting() {
    const std::lock_guard lock(mutex_);
    return filter_.is_open();
}

void KernelList::set_profiling(bool on) {
    const std::lock_guard lock(mutex_);
    filter_.set_profiling(on);
}

void KernelList::note_dynamic_smem(Kernel& kernel, std::int64_t blocks, std::int64_t threads, int bytes) {
    const std::lock_guard lock(mutex_);
    kernel.dynamic_smem_by_shape[{blocks, threads}] = bytes;
}

std::optional<int> KernelList::dynamic_smem(Kernel& kernel, std::int64_t blocks, std::int64_t threads) {
    const std::lock_guard lock(mutex_);
    const auto found = kernel.dynamic_smem_by_shape.find({blocks, threads});
    return found != kernel.dynamic_smem_by_shape.end() ? std::optional(found->second) : std::nullopt;
}

} // namespace smscope::inject
