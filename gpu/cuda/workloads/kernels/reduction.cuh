#include "gpu/cuda/workloads/kernels/common.cuh"

KERNEL(reduction_setup) {
    fill_input<unsigned>(args, args.size);
}

KERNEL(reduction) {
    unsigned* partial = shared<unsigned>();
    const unsigned i = thread_index();
    partial[threadIdx.x] = i < args.size ? global<unsigned>(args.input)[i] : 0;
    for (unsigned count = blockDim.x; count > 1; count = (count + 1) / 2) {
        __syncthreads();
        if (threadIdx.x < count / 2) {
            partial[threadIdx.x] += partial[threadIdx.x + (count + 1) / 2];
        }
    }
    if (threadIdx.x == 0) {
        atomicAdd(global<unsigned>(args.counters), partial[0]);
    }
}

/// Takes every element out of the sum again.
KERNEL(reduction_check) {
    unsigned sum = 0;
    for_each_index(args.size, [&](unsigned i) { sum += small_value(i); });
    atomicSub(global<unsigned>(args.counters), sum);
}
