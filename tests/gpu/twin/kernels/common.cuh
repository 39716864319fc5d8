#pragma once

// Every test kernel takes (out, in, n), and writes results that depend on nothing but them.

#define KERNEL extern "C" __global__ void
#define ARGUMENTS unsigned* __restrict__ out, const unsigned* __restrict__ in, unsigned n

__device__ inline unsigned thread_in_block() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ inline unsigned thread_in_grid() {
    const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    return block * blockDim.x * blockDim.y * blockDim.z + thread_in_block();
}

__device__ inline unsigned long long now_ns() {
    unsigned long long time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

/// Never runs, but gives its kernel all of 64 registers, so that stubs must borrow some.
__device__ inline void hold_registers(unsigned* out, unsigned n) {
    if (n == 0) {
        volatile unsigned* memory = out;
        unsigned held[58];
#pragma unroll
        for (int i = 0; i < 58; ++i) {
            held[i] = memory[i];
        }
#pragma unroll
        for (int i = 0; i < 58; ++i) {
            memory[i] = held[57 - i];
        }
    }
}

/// Defines a kernel that leaves registers to spare, and NAME_crowded, which leaves none.
#define TWO_KERNELS(name)                                                                                    \
    __device__ __forceinline__ void name##_body(ARGUMENTS);                                                  \
    KERNEL name(ARGUMENTS) {                                                                                 \
        name##_body(out, in, n);                                                                             \
    }                                                                                                        \
    KERNEL __maxnreg__(64) name##_crowded(ARGUMENTS) {                                                       \
        hold_registers(out, n);                                                                              \
        name##_body(out, in, n);                                                                             \
    }                                                                                                        \
    __device__ __forceinline__ void name##_body(ARGUMENTS)
