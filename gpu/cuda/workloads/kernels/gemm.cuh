#include "gpu/cuda/workloads/kernels/common.cuh"

// The input holds A, then B, then the table of answers.

__device__ inline int gemm_a(unsigned row, unsigned k) {
    return small_value(k * 256 + row % gemm_row_period);
}

__device__ inline int gemm_b(unsigned k, unsigned column) {
    return small_value(k * 256 + 128 + column % gemm_column_period);
}

KERNEL(gemm_setup) {
    const unsigned n = args.size;
    float* input = global<float>(args.input);
    for_each_index(n * n, [&](unsigned i) {
        input[i] = gemm_a(i / n, i % n);
        input[n * n + i] = gemm_b(i / n, i % n);
    });
    for_each_index(gemm_row_period * gemm_column_period, [&](unsigned i) {
        int sum = 0;
        for (unsigned k = 0; k < n; ++k) {
            sum += gemm_a(i / gemm_column_period, k) * gemm_b(k, i % gemm_column_period);
        }
        input[2 * n * n + i] = sum;
    });
}

KERNEL(gemm) {
    const unsigned n = args.size;
    const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
    const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
    const float* a = global<float>(args.input);
    float* a_row = shared<float>() + threadIdx.y * gemm_depth;
    float* b_column = shared<float>() + blockDim.y * gemm_depth + threadIdx.x;
    float sum = 0;
    for (unsigned first = 0; first < n; first += gemm_depth) {
#pragma unroll 1
        for (unsigned k = threadIdx.x; k < gemm_depth; k += blockDim.x) {
            a_row[k] = row < n && first + k < n ? a[row * n + first + k] : 0;
        }
#pragma unroll 1
        for (unsigned k = threadIdx.y; k < gemm_depth; k += blockDim.y) {
            b_column[k * blockDim.x] = column < n && first + k < n ? a[(n + first + k) * n + column] : 0;
        }
        __syncthreads();
        const float* b_value = b_column;
#pragma unroll 2
        for (int k = 0; k < gemm_depth; k += 4) {
            const float4 four = *reinterpret_cast<const float4*>(a_row + k);
            sum += four.x * b_value[0] + four.y * b_value[blockDim.x] + four.z * b_value[2 * blockDim.x] +
                   four.w * b_value[3 * blockDim.x];
            b_value += 4 * blockDim.x;
        }
        __syncthreads();
    }
    if (row < n && column < n) {
        global<float>(args.output)[row * n + column] = sum;
    }
}

KERNEL(gemm_check) {
    const unsigned n = args.size;
    const float* answers = global<float>(args.input) + 2 * n * n;
    check_outputs<float>(args, n * n, [&](unsigned i) {
        return answers[i / n % gemm_row_period * gemm_column_period + i % n % gemm_column_period];
    });
}
