#pragma once

#include "common.cuh"

KERNEL no_parameters() {}

TWO_KERNELS(add_one) {
    out[thread_in_grid()] = in[thread_in_grid()] + 1;
}

/// Whole warps and parts of warps leave. Those that stay would notice a lane too many or too few.
TWO_KERNELS(early_exits) {
    __shared__ unsigned total;
    const unsigned i = thread_in_grid();
    unsigned value = in[i];
    total = 0;
    __syncthreads();
    if (value % 3 == 0 || thread_in_block() / 32 == 1) {
        return;
    }
    value += __activemask();
    atomicAdd(&total, value);
    __syncthreads();
    out[i] = value + total;
    if (in[i + 1] % 2 == 0) {
        return;
    }
    out[i] ^= __activemask();
}

/// Lanes leave from paths that have diverged.
TWO_KERNELS(divergent_exits) {
    const unsigned i = thread_in_grid();
    unsigned value = in[i];
    for (unsigned step = 0; step < value % 7; ++step) {
        if (value % 5 == step) {
            out[i] = step;
            return;
        }
        value = in[value % n];
    }
    out[i] = value;
}

/// The compiler joins the two conditions in one EXIT.
TWO_KERNELS(exit_on_two_predicates) {
    const unsigned i = thread_in_grid();
    const unsigned a = in[i / 64] & in[i];
    const unsigned b = in[i / 32] & in[i + 1];
    asm volatile("{ .reg .pred p, q, both;"
                 "  setp.lt.u32 p, %1, 0x20000000; setp.lt.u32 q, %2, 0x20000000;"
                 "  @p st.global.u32 [%0], %1; @q st.global.u32 [%0], %2;"
                 "  and.pred both, p, q; @both exit; }" ::"l"(out + i),
                 "r"(a), "r"(b)
                 : "memory");
    out[i] = a + b + __activemask();
}

/// Scattered stores from nearly every register are still queued at the EXIT.
KERNEL __maxnreg__(48) late_stores(ARGUMENTS) {
    const unsigned i = thread_in_grid();
    constexpr int count = 10;
    uint4 values[count];
#pragma unroll
    for (int k = 0; k < count; ++k) {
        asm volatile("ld.volatile.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(values[k].x), "=r"(values[k].y), "=r"(values[k].z), "=r"(values[k].w)
                     : "l"(in + (i + k) * 4));
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < count; ++k) {
        reinterpret_cast<uint4*>(out)[i * 16 + k] = values[k];
    }
}

TWO_KERNELS(jump_table) {
    const unsigned i = thread_in_grid();
    unsigned value = in[i];
    asm volatile("{ table: .branchtargets add, scale, leave, done; brx.idx %1, table;"
                 "  add: add.u32 %0, %0, 7; bra done;"
                 "  scale: mul.lo.u32 %0, %0, %0; bra done;"
                 "  leave: exit;"
                 "  done: }"
                 : "+r"(value)
                 : "r"(value % 4));
    out[i] = value;
}

__device__ __noinline__ unsigned nested_sum(const unsigned* in, unsigned depth) {
    return depth == 0 ? 1 : nested_sum(in + 1, depth - 1) * *in + nested_sum(in, depth / 2);
}
KERNEL recursion(ARGUMENTS) {
    out[thread_in_grid()] = nested_sum(in + thread_in_grid(), in[thread_in_grid()] % 5);
}

/// The last warp of each block stays for 20 microseconds, and the others leave at once.
TWO_KERNELS(slow_last_warp) {
    if (thread_in_block() / 32 == (blockDim.x * blockDim.y * blockDim.z - 1) / 32) {
        for (const unsigned long long start = now_ns(); now_ns() - start < 20000;) {
        }
    }
}

/// Its first lane alone stays for 20 microseconds.
TWO_KERNELS(slow_first_lane) {
    if (thread_in_block() != 0) {
        return;
    }
    for (const unsigned long long start = now_ns(); now_ns() - start < 20000;) {
    }
}

KERNEL report_sm(ARGUMENTS) {
    unsigned sm;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
    out[(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x] = sm;
}

/// The blocks share 1,000 tiles, each with an inner loop, a barrier and a use of the stack.
TWO_KERNELS(tiles) {
#pragma unroll 1
    for (unsigned tile = blockIdx.x; tile < 1000; tile += gridDim.x) { // A test looks for this line.
        volatile unsigned stack[24];
        stack[n % 24] = tile;
#pragma unroll 1
        for (unsigned k = 0; k < 5; ++k) {
            stack[(n + k + 1) % 24] = stack[(n + k) % 24] * 3 + in[tile + k + threadIdx.x];
        }
        __syncthreads();
        out[tile * blockDim.x + threadIdx.x] = stack[(n + 5) % 24];
    }
}

/// Makes 7 turns, each of which opens with an inner loop of 4 passes, so that both loops have one entry.
TWO_KERNELS(shared_entry) {
    asm volatile(
        "{ .reg .u32 passes, value; .reg .pred more; mov.u32 passes, 0;"
        "  again: .pragma \"nounroll\"; ld.volatile.global.u32 value, [%0];"
        "  add.u32 passes, passes, 1; and.b32 value, passes, %1; setp.ne.u32 more, value, 0; @more bra again;"
        "  st.volatile.global.u32 [%0], passes; setp.lt.u32 more, passes, %2; @more bra again; }" ::"l"(
            out + thread_in_grid()),
        "r"(min(n, 3U)), "r"(min(n, 28U))
        : "memory");
}

/// Lane i makes i + 1 turns of one loop, and then all make 3 of another.
TWO_KERNELS(uneven_turns) {
    volatile unsigned* result = out + thread_in_grid();
#pragma unroll 1
    for (unsigned turn = 0; turn <= thread_in_block() % 32; ++turn) {
        *result = *result * 3 + in[turn];
    }
    __syncwarp();
#pragma unroll 1
    for (unsigned turn = 0; turn < min(n, 3U); ++turn) {
        *result = *result * 5 + turn;
    }
}

TWO_KERNELS(dependent) {
    const unsigned i = thread_in_grid();
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
    out[i] = in[i] * n;
}
