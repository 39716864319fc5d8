#pragma once

#include <cuda.h>

#include <cstdint>

// CUPTI reports the recorder's memsets among the program's, and with no id of a call that tells them apart.
// So they are known by their sizes.
namespace smscope::inject {

CUresult zero_async(CUdeviceptr address, std::uint64_t bytes, CUstream stream);

/// Says yes once for each zero_async() of this size.
bool was_own_memset(std::uint64_t bytes);

} // namespace smscope::inject
