#pragma once

// Kernels whose instructions go on using registers long after they have issued.

#include "common.cuh"

TWO_KERNELS(matrix_product) {
    const unsigned i = thread_in_grid();
    constexpr unsigned small_halves = 0x33ff33ff;
    float sums[4] = {};
#pragma unroll 1
    for (unsigned turn = 0; turn < min(n, 6U); ++turn) {
        out[i] += __float_as_uint(sums[0] + sums[1] + sums[2] + sums[3]) + __double2loint(in[i] * 0.3 + turn);
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
                     "{%0, %1, %2, %3};"
                     : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                     : "r"(in[i] & small_halves), "r"(in[i + 1] & small_halves),
                       "r"(in[i + turn] & small_halves));
    }
}

#if __CUDA_ARCH__ >= 800
TWO_KERNELS(pipelined_copy) {
    __shared__ unsigned stages[2][1024];
    const unsigned i = thread_in_grid();
#pragma unroll 1
    for (unsigned turn = 0; turn < min(n, 6U); ++turn) {
        const unsigned target = __cvta_generic_to_shared(&stages[turn % 2][thread_in_block()]);
        asm volatile(
            "cp.async.ca.shared.global [%0], [%1], 4; cp.async.commit_group; cp.async.wait_group 1;" ::"r"(
                target),
            "l"(in + i + turn * 77)
            : "memory");
        if (turn > 0) {
            out[i] = out[i] * 3 + stages[1 - turn % 2][thread_in_block()];
        }
    }
}
#endif

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
/// For blocks of 256. The first warpgroup gives its registers to the second, whose products stay in flight
/// from one turn to the next.
KERNEL __maxnreg__(64) warpgroups(ARGUMENTS) {
    __shared__ __align__(128) unsigned b[512];
    constexpr unsigned small_halves = 0x33ff33ff;
    const unsigned i = thread_in_grid();
    hold_registers(out, n);
    b[threadIdx.x] = b[threadIdx.x + 256] = in[i] & small_halves;
    asm volatile("fence.proxy.async;");
    __syncthreads();
    if (threadIdx.x < 128) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
#pragma unroll 1
        for (unsigned turn = 0; turn < min(n, 4U); ++turn) {
            static_cast<volatile unsigned*>(out)[i] += in[i + turn];
        }
        return;
    }
    asm volatile("setmaxnreg.inc.sync.aligned.u32 104;");
    const unsigned long long descriptor = __cvta_generic_to_shared(b) >> 4 | 8ULL << 16 | 16ULL << 32;
    const unsigned a = in[i] & small_halves;
    float sums[4];
#pragma unroll 1
    for (unsigned turn = 0; turn < 9; ++turn) {
        static_cast<volatile unsigned*>(out)[i] = turn;
        asm volatile("{ .reg .pred adds; setp.ne.u32 adds, %6, 0; wgmma.fence.sync.aligned;"
                     "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, {%4, %4, %4, %4}, "
                     "%5, adds, 1, 1, 0;"
                     "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1; }"
                     : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                     : "r"(a), "l"(descriptor), "r"(turn));
    }
    asm volatile("wgmma.wait_group.sync.aligned 0;"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3]));
    out[i] = __float_as_uint(sums[0] + sums[1] + sums[2] + sums[3]);
}
#endif

#ifdef __CUDA_ARCH_FEAT_SM100_ALL
TWO_KERNELS(tensor_memory) {
    __shared__ unsigned address;
    if (thread_in_block() < 32) {
        unsigned value = in[thread_in_grid()];
        asm volatile("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%0], 32;"
                     "tcgen05.relinquish_alloc_permit.cta_group::1.sync.aligned;" ::"r"(
                         static_cast<unsigned>(__cvta_generic_to_shared(&address)))
                     : "memory");
        __syncwarp();
        asm volatile("tcgen05.st.sync.aligned.32x32b.x1.b32 [%1], {%0}; tcgen05.wait::st.sync.aligned;"
                     "tcgen05.ld.sync.aligned.32x32b.x1.b32 {%0}, [%1]; tcgen05.wait::ld.sync.aligned;"
                     "tcgen05.dealloc.cta_group::1.sync.aligned.b32 %1, 32;"
                     : "+r"(value)
                     : "r"(address));
        out[thread_in_grid()] = value;
    }
}
#endif
