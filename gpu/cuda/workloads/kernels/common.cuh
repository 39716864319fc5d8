#pragma once

#include "core/scenario/workload_constants.h"
#include "gpu/cuda/workloads/kernels/arguments.h"

using namespace smscope;

#define KERNEL(name) extern "C" __global__ void name(const WorkloadArguments args)

extern __shared__ __align__(16) unsigned char shared_bytes[];

template <typename T>
__device__ T* shared() {
    return reinterpret_cast<T*>(shared_bytes);
}

template <typename T>
__device__ T* global(unsigned long long address) {
    return static_cast<T*>(__cvta_global_to_generic(address));
}

__device__ inline unsigned thread_index() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ inline unsigned scramble(unsigned value) {
    value *= 2654435761U;
    return (value ^ value >> 15) * 2246822519U;
}

/// Inputs are small whole numbers, so that sums are exact in any order and checks need no tolerance.
__device__ inline int small_value(unsigned seed) {
    return static_cast<int>(scramble(seed) >> 29) + 1;
}

/// For setup and check kernels, whose grid is fixed.
template <typename Body>
__device__ void for_each_index(unsigned count, Body body) {
    for (unsigned i = thread_index(); i < count; i += gridDim.x * blockDim.x) {
        body(i);
    }
}

/// Counts the outputs that differ from `expected(i)`.
template <typename T, typename Expected>
__device__ void check_outputs(const WorkloadArguments& args, unsigned count, Expected expected) {
    for_each_index(count, [&](unsigned i) {
        if (global<T>(args.output)[i] != expected(i)) {
            atomicAdd(global<unsigned>(args.counters), 1U);
        }
    });
}

template <typename T>
__device__ void fill_input(const WorkloadArguments& args, unsigned count) {
    for_each_index(count, [&](unsigned i) { global<T>(args.input)[i] = small_value(i); });
}
