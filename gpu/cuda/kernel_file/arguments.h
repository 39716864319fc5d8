#pragma once

#include "gpu/cuda/launch/gpu.h"
#include "gpu/kernel_file/outputs.h"

namespace smscope {

struct ArgumentBuffer {
    BufferArgument role;
    const DeviceBuffer* original = nullptr;
    const DeviceBuffer* working = nullptr;
};

/// A kernel file's arguments on the GPU.
struct BoundArguments {
    std::vector<std::string> values; ///< Each parameter's bytes.
    std::vector<ArgumentBuffer> buffers;

    /// Undoes what a kernel wrote.
    void restore() const;
    [[nodiscard]] std::vector<KernelOutput> download_outputs() const;
};

/// Evaluates the specs and fills their buffers. Launches of different `owner`s share nothing they write.
BoundArguments bind_arguments(Gpu& gpu, const std::vector<std::string>& specs, const Variables& variables,
                              const std::string& owner);

} // namespace smscope
