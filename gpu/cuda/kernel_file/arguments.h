#pragma once

#include "core/scenario/expression.h"
#include "core/scenario/kernel_arg.h"
#include "gpu/cuda/kernel_file/element_type.h"
#include "gpu/cuda/launch/gpu.h"

namespace smscope {

struct ArgumentBuffer {
    size_t argument = 0; ///< Its place among the kernel's parameters.
    const ElementType* type = nullptr;
    bool output = false;
    const DeviceBuffer* original = nullptr;
    const DeviceBuffer* working = nullptr;
};

/// A kernel file's arguments on the GPU.
struct BoundArguments {
    std::vector<std::string> values; ///< Each parameter's bytes.
    std::vector<ArgumentBuffer> buffers;

    /// Undoes what a kernel wrote.
    void restore() const;
};

/// Evaluates the specs and fills their buffers. Launches of different `owner`s share nothing they write.
BoundArguments bind_arguments(Gpu& gpu, const std::vector<std::string>& specs, const Variables& variables,
                              const std::string& owner);

} // namespace smscope
