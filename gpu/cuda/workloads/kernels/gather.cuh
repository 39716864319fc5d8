#include "gpu/cuda/workloads/kernels/common.cuh"

KERNEL(gather_setup) {
    fill_input<float>(args, args.size * gather_columns);
}

KERNEL(gather_direct) {
    if (const unsigned row = thread_index(); row < args.size) {
        const float* values = global<float>(args.input) + row * gather_columns;
        float sum = 0;
        for (int column = 0; column < gather_columns; ++column) {
            sum += values[column];
        }
        global<float>(args.output)[row] = sum;
    }
}

KERNEL(gather_staged) {
    float* rows = shared<float>();
    const unsigned first = blockIdx.x * blockDim.x * gather_columns;
#pragma unroll 10
    for (unsigned turn = 0; turn < gather_columns; ++turn) {
        const unsigned i = turn * blockDim.x + threadIdx.x;
        rows[i] = first + i < args.size * gather_columns ? global<float>(args.input)[first + i] : 0;
    }
    __syncthreads();
    // Each lane starts at another column, so that a warp's reads fall in different banks.
    float sum = 0;
#pragma unroll 10
    for (unsigned turn = 0; turn < gather_columns; ++turn) {
        const unsigned column = turn + threadIdx.x % 32;
        sum +=
            rows[threadIdx.x * gather_columns + (column < gather_columns ? column : column - gather_columns)];
    }
    if (const unsigned row = thread_index(); row < args.size) {
        global<float>(args.output)[row] = sum;
    }
}

KERNEL(gather_check) {
    check_outputs<float>(args, args.size, [](unsigned row) {
        int sum = 0;
        for (int column = 0; column < gather_columns; ++column) {
            sum += small_value(row * gather_columns + column);
        }
        return sum;
    });
}
