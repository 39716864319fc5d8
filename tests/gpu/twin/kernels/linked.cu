// Compiled as relocatable code and linked, so that functions have sections and addresses of their own.

#include "common.cuh"

#include <cstdio>

__device__ unsigned launches_seen;
__constant__ unsigned factor = 9;

__device__ __noinline__ unsigned scale(unsigned x) {
    return x * factor;
}
__device__ __noinline__ unsigned count_and_scale(unsigned x) {
    return scale(x) + ++launches_seen;
}
__device__ __noinline__ void leave_if(bool condition) {
    if (condition) {
        asm volatile("exit;");
    }
}

KERNEL count_launches(ARGUMENTS) {
    if (thread_in_grid() == 0) {
        out[0] = ++launches_seen;
    }
}

KERNEL call_functions(ARGUMENTS) {
    if (thread_in_grid() == 0) {
        launches_seen = 7;
#pragma unroll 1
        for (unsigned turn = 0; turn < min(n, 3U); ++turn) {
            out[turn] = count_and_scale(in[turn]);
        }
        out[3] = printf("linked\n");
    }
}

KERNEL take_address(ARGUMENTS) {
    *reinterpret_cast<unsigned (**)(unsigned)>(out) = scale;
}

KERNEL call_pointer(ARGUMENTS) {
    out[0] = (*reinterpret_cast<unsigned (*const*)(unsigned)>(in))(n);
}

KERNEL exit_in_callee(ARGUMENTS) {
    leave_if(in[0] == n);
    out[0] = 1;
}
