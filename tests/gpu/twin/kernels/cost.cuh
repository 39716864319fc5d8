#pragma once

// The shortest blocks, on which stubs cost the most.

#include "common.cuh"

TWO_KERNELS(add1) {
    const size_t i = blockIdx.x * 256 + threadIdx.x;
    reinterpret_cast<float*>(out)[i] = reinterpret_cast<const float*>(in)[i] + 1;
}

TWO_KERNELS(add4) {
    const size_t i = blockIdx.x * 128 + threadIdx.x;
    const float4 x = reinterpret_cast<const float4*>(in)[i];
    reinterpret_cast<float4*>(out)[i] = {x.x + 1, x.y + 1, x.z + 1, x.w + 1};
}
