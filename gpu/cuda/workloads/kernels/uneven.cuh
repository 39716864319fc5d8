#include "gpu/cuda/workloads/kernels/common.cuh"

/// One run of 32 tasks in eight costs ten times the others, as dense regions of real data do.
__device__ inline unsigned task_result(unsigned task, unsigned thread) {
    const unsigned steps = scramble(task / 32 + 1) >> 29 == 0 ? 2000 : 200;
    unsigned value = task + thread + 1;
    for (unsigned step = 0; step < steps; ++step) {
        value = scramble(value);
    }
    return value;
}

__device__ inline void run_task(const WorkloadArguments& args, unsigned task) {
    // Scrambling never gives zero, which the compiler cannot know, so every thread does the work.
    if (const unsigned value = task_result(task, threadIdx.x); (threadIdx.x == 0) != (value == 0)) {
        global<unsigned>(args.output)[task] = value;
    }
}

KERNEL(uneven_blocks) {
    run_task(args, blockIdx.x);
}

KERNEL(uneven_shares) {
    const auto first_of = [&](unsigned block) {
        return static_cast<unsigned>(1ULL * args.size * block / gridDim.x);
    };
    for (unsigned task = first_of(blockIdx.x), end = first_of(blockIdx.x + 1); task < end; ++task) {
        run_task(args, task);
    }
}

KERNEL(uneven_queue) {
    unsigned& next = *shared<unsigned>();
    while (true) {
        if (threadIdx.x == 0) {
            next = atomicAdd(global<unsigned>(args.counters) + 1, 1U);
        }
        __syncthreads();
        const unsigned task = next;
        if (task >= args.size) {
            return;
        }
        run_task(args, task);
        __syncthreads();
    }
}

KERNEL(uneven_check) {
    check_outputs<unsigned>(args, args.size, [](unsigned task) { return task_result(task, 0); });
}
