#pragma once

#include "common.cuh"

#include <cassert>
#include <cstdio>

__device__ unsigned launches_seen;
static __device__ unsigned weights[4] = {3, 5, 7, 11};
namespace {
__device__ unsigned hidden_total;
}
__constant__ unsigned offsets[4] = {1, 2, 3, 4};
__constant__ unsigned factor = 9;

KERNEL count_launches(ARGUMENTS) {
    if (thread_in_grid() == 0) {
        out[0] = ++launches_seen;
        out[1] = weights[in[0] % 4]++;
        out[2] = hidden_total += 2;
    }
}

/// Even a string that the compiler names for itself must keep its address.
KERNEL report_addresses(ARGUMENTS) {
    const void** addresses = reinterpret_cast<const void**>(out);
    addresses[0] = &launches_seen;
    addresses[1] = &weights[2];
    addresses[2] = "text";
}

KERNEL read_constants(ARGUMENTS) {
    const unsigned i = thread_in_grid();
    out[i] = in[i] * factor + offsets[i % 4];
}

KERNEL point_at_constants(ARGUMENTS) {
    *reinterpret_cast<const unsigned**>(out) = offsets;
}

KERNEL print(ARGUMENTS) {
    assert(n > 0);
    if (thread_in_grid() == 0) {
        out[0] = printf("%s %u\n", "printed", n);
        unsigned* volatile heap = static_cast<unsigned*>(malloc(8));
        *heap = in[0];
        out[1] = *heap;
        free(heap);
    }
}

/// For large arguments it reads a table of the compiler's own.
KERNEL sine(ARGUMENTS) {
    out[thread_in_grid()] = __float_as_uint(sinf(in[thread_in_grid()])) + __double2loint(cos(in[0] * 1e9));
}

__device__ __noinline__ unsigned triple(unsigned x) {
    return x * 3;
}
__device__ __noinline__ unsigned weigh(unsigned x) {
    return x + offsets[0];
}
using Operation = unsigned (*)(unsigned);
__device__ Operation operations[2] = {triple, weigh};

KERNEL function_pointers(ARGUMENTS) {
    const unsigned i = thread_in_grid();
    const Operation chosen = operations[in[i] % 2];
    out[i] = chosen(in[i]) + (chosen == triple);
}

template <int words>
struct Words {
    unsigned values[words];
};
/// These fill 4 KiB, the old limit, and pass it.
KERNEL full_parameters(ARGUMENTS, const __grid_constant__ Words<1019> more) {
    out[thread_in_grid()] = more.values[thread_in_grid() % 1019];
}
KERNEL large_parameters(ARGUMENTS, const __grid_constant__ Words<2000> more) {
    out[thread_in_grid()] = more.values[thread_in_grid() % 2000];
}
KERNEL largest_parameters(ARGUMENTS, const __grid_constant__ Words<8186> more) {
    out[0] = more.values[n];
}
