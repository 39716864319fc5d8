#pragma once

#include "core/formats/compiler_output.h"

// A reader for each tool that tells a kernel's resources. Each passes over whatever else is in the text, and
// leaves the kernels' names to be made from their symbols.

namespace smscope {

using CompiledKernels = std::vector<CompiledKernel>;

/// `ptxas -v`, corrected by `nvlink -v` where the code was linked.
CompiledKernels read_ptxas_log(std::string_view text, std::string_view origin);
/// `cuobjdump -res-usage`
CompiledKernels read_cuobjdump_usage(std::string_view text, std::string_view origin);
/// `hipcc -Rpass-analysis=kernel-resource-usage`
CompiledKernels read_hip_remarks(std::string_view text, std::string_view origin);
/// LLVM's assembly for AMD GPUs, or the metadata that `llvm-readelf --notes` prints of a code object.
CompiledKernels read_amd_assembly(std::string_view text, std::string_view origin);
/// The details page or the raw one, as text or as CSV.
CompiledKernels read_nsight_compute(std::string_view text, std::string_view origin);
/// KERNEL.json in Triton's cache.
CompiledKernels read_triton_metadata(std::string_view text, std::string_view origin);

/// `line` is where the kernel was named.
[[noreturn]] void fail_without_registers(const CompiledKernel& kernel, std::string_view origin, size_t line);

} // namespace smscope
