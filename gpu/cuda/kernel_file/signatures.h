#pragma once

#include "gpu/cuda/kernel_file/compile.h"

namespace smscope {

/// The kernels of the launch's file, each with a first guess at its arguments.
std::vector<KernelSignature> list_kernels(KernelCompiler& compiler, const Scenario& scenario, size_t launch,
                                          const Device& device);

struct ChosenKernel {
    const CompiledFile& file;
    const PtxFunction& kernel;
    std::string name; ///< As people write it.
};

/// Compiles the launch's file and finds the kernel that it names, or the only one. Fails, listing them.
ChosenKernel choose_kernel(KernelCompiler& compiler, const Scenario& scenario, size_t launch,
                           const Device& device);

/// A spec for each parameter, guessed from its type. `length` is the expression for counts and lengths.
std::vector<std::string> suggest_arguments(const PtxFunction& kernel, const std::string& source_path,
                                           std::string_view length);

} // namespace smscope
