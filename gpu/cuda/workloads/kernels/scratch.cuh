#include "gpu/cuda/workloads/kernels/common.cuh"

/// %smid need not be below the number of SMs.
__device__ inline unsigned own_sm(const WorkloadArguments& args) {
    unsigned id = 0;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
    return id % args.sms;
}

/// Writes this thread's words and sums them again, which goes wrong if another block shares the slot.
__device__ inline void work_in_slot(const WorkloadArguments& args, unsigned slot) {
    const unsigned i = thread_index();
    volatile unsigned* words =
        global<unsigned>(args.scratch) + slot * blockDim.x * scratch_words + threadIdx.x;
    if (i < args.size) {
#pragma unroll 4
        for (unsigned word = 0; word < scratch_words; ++word) {
            words[word * blockDim.x] = i + word;
        }
        unsigned sum = 0;
#pragma unroll 4
        for (unsigned word = 0; word < scratch_words; ++word) {
            sum += words[word * blockDim.x];
        }
        global<unsigned>(args.output)[i] = sum;
    }
}

KERNEL(scratch_per_sm) {
    work_in_slot(args, own_sm(args));
}

/// A block waits if every slot of its SM is taken, so the pool is safe even when more blocks are resident
/// than theory allows.
KERNEL(scratch_claimed) {
    unsigned* taken = global<unsigned>(args.counters) + 1;
    unsigned& slot = *shared<unsigned>();
    if (threadIdx.x == 0) {
        const unsigned first = own_sm(args) * args.blocks_per_sm;
        unsigned turn = 0;
        while (atomicExch(&taken[first + turn], 1U) != 0) {
            turn = (turn + 1) % args.blocks_per_sm;
        }
        slot = first + turn;
    }
    __syncthreads();
    work_in_slot(args, slot);
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicExch(&taken[slot], 0U);
    }
}

KERNEL(scratch_check) {
    check_outputs<unsigned>(args, args.size, [](unsigned i) {
        return i * scratch_words + scratch_words * (scratch_words - 1) / 2;
    });
}
