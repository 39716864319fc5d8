#pragma once

#include "gpu/cuda/inject/blocks/patcher.h"
#include "gpu/record/spool/launch_filter.h"
#include "gpu/record/spool/repeats.h"

#include <map>
#include <optional>

namespace smscope::inject {

/// One of the program's kernels, in one context.
struct Kernel {
    CUfunction handle = nullptr;
    std::shared_ptr<Module> module; ///< Null if it was never patched.
    std::atomic<int> regs = -1;     ///< Negative until the driver has been asked, as is the next.
    std::atomic<int> static_smem = -1;
    std::atomic<int> carveout = -1;
    std::atomic<int> trials = 0; ///< Launches that might show its exit hook to be too costly.

    // The list's lock guards the rest.
    std::optional<std::uint32_t> name;
    bool matches = false;
    std::map<std::pair<std::int64_t, std::int64_t>, int> dynamic_smem_by_shape;
    std::map<std::int64_t, std::shared_ptr<spool::Repeats>> repeats_by_grid;
};

/// The program's kernels, and which of their launches to record. Thread-safe.
class KernelList {
public:
    explicit KernelList(Patcher& patcher);

    /// Calls no CUDA function.
    std::shared_ptr<Kernel> find(CUfunction function, CUmodule module);
    /// Asks the driver about a handle that the program passed, which may be a CUkernel. Null if it fails.
    std::shared_ptr<Kernel> resolve(CUfunction handle);
    /// The same without the driver, for a handle that has been launched. Otherwise null.
    std::shared_ptr<Kernel> launched_as(CUcontext context, CUfunction handle);
    void note_launched_as(CUcontext context, CUfunction handle, const std::shared_ptr<Kernel>& kernel);
    void forget(CUmodule module);

    /// Counts a launch against the filters. If it is to be recorded, returns the id of its name.
    std::optional<std::uint32_t> select(Kernel& kernel, const char* symbol);
    std::shared_ptr<spool::Repeats> repeats_of(Kernel& kernel, std::int64_t blocks);
    [[nodiscard]] bool is_selecting();
    void set_profiling(bool on);

    // A graph's callbacks leave out a node's dynamic shared memory, so it is noted when the graph is made.
    void note_dynamic_smem(Kernel& kernel, std::int64_t blocks, std::int64_t threads, int bytes);
    std::optional<int> dynamic_smem(Kernel& kernel, std::int64_t blocks, std::int64_t threads);

private:
    Patcher& patcher_;
    std::mutex mutex_; ///< Never held while calling CUDA.
    spool::LaunchFilter filter_;
    std::map<std::pair<CUmodule, CUfunction>, std::shared_ptr<Kernel>> kernels_;
    std::map<std::pair<CUcontext, CUfunction>, std::weak_ptr<Kernel>> by_handle_;
    std::uint32_t names_ = 0;
};

} // namespace smscope::inject
