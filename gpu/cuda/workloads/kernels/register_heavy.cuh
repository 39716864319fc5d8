#include "gpu/cuda/workloads/kernels/common.cuh"

/// Each round needs all 48 values of the one before.
__device__ inline unsigned mix_live_values(unsigned seed) {
    constexpr int live = 48;
    unsigned values[live];
#pragma unroll
    for (int i = 0; i < live; ++i) {
        values[i] = scramble(seed * live + i);
    }
#pragma unroll 1
    for (int round = 0; round < 32; ++round) {
#pragma unroll
        for (int i = 0; i < live; ++i) {
            values[i] = values[i] * 1664525U + values[(i + 7) % live];
        }
    }
    unsigned mixed = 0;
#pragma unroll
    for (const unsigned value : values) {
        mixed ^= value;
    }
    return mixed;
}

KERNEL(register_heavy) {
    if (const unsigned i = thread_index(); i < args.size) {
        global<unsigned>(args.output)[i] = mix_live_values(i);
    }
}

KERNEL(register_heavy_check) {
    check_outputs<unsigned>(args, args.size, [](unsigned i) { return mix_live_values(i); });
}
