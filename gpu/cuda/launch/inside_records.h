#pragma once

#include "gpu/cuda/driver/kernel.h"
#include "gpu/cuda/twin/records.h"

namespace smscope {

struct LaunchTrace;

/// What a launch writes on the GPU besides the probe's records: those of its twin, and the log of its phases.
/// It must not outlive its kernel.
class InsideRecords {
public:
    /// `kernel` has the probe, or is a twin. Fails if the records would be too large.
    InsideRecords(Kernel& kernel, const KernelCall& call);

    /// A twin writes its own records of blocks, so the probe has none.
    [[nodiscard]] bool are_twins() const { return kernel_->as_twin().has_value(); }
    /// A multiple of 16, and usually 0.
    [[nodiscard]] size_t bytes() const;

    /// Has the kernel's next launch, with `call`, write them at `address`. They can be decoded if it held
    /// zeros.
    void direct_to(CUdeviceptr address, KernelCall& call) const;
    /// For a launch that is only timed: empties the log at `address`, and leaves the GPU's caches as they
    /// are.
    void rewind(CUdeviceptr address) const;
    /// Fills in the launch's inside and, for a twin, its blocks. Otherwise it must have the probe's already.
    void decode(std::string_view written, LaunchTrace& launch) const;

private:
    Kernel* kernel_;
    twin::RecordLayout layout_; ///< Of no blocks, unless they are a twin's.
};

} // namespace smscope
