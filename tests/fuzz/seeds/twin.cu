// A little of everything that the twin rewriter reads, in a cubin small enough to fuzz.
__device__ int total;
__constant__ int step;

__device__ __noinline__ int next(int x) {
    return x + step + total;
}

__global__ void k(int* out) {
    for (int i = out[0]; i < out[1]; i = next(i)) {
        out[i] = __shfl_xor_sync(~0U, i, 1);
    }
}
