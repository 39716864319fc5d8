#include "gpu/cuda/workloads/kernels/common.cuh"

/// Every rounding is spelled out, so that the kernel and its check agree to the last bit.
__device__ inline unsigned escape_time(unsigned column, unsigned row, unsigned size) {
    constexpr unsigned most_steps = 2048;
    const float pixel = __fdiv_rn(3, size);
    const float real = __fmaf_rn(column, pixel, -2.25F);
    const float imaginary = __fmaf_rn(row, pixel, -1.5F);
    float x = 0;
    float y = 0;
    unsigned steps = 0;
    for (; steps < most_steps && __fmaf_rn(x, x, __fmul_rn(y, y)) <= 4; ++steps) {
        const float next_x = __fmaf_rn(x, x, __fmaf_rn(-y, y, real));
        y = __fmaf_rn(__fadd_rn(x, x), y, imaginary);
        x = next_x;
    }
    return steps;
}

KERNEL(mandelbrot) {
    const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
    const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < args.size && column < args.size) {
        global<unsigned>(args.output)[row * args.size + column] = escape_time(column, row, args.size);
    }
}

KERNEL(mandelbrot_check) {
    check_outputs<unsigned>(args, args.size * args.size,
                            [&](unsigned i) { return escape_time(i % args.size, i / args.size, args.size); });
}
