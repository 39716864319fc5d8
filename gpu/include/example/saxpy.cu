// Records one kernel with the one-header probe. Run it, then open its output: smscope saxpy.csv

#include <cstdio>
#include <exception>
#include <smscope/probe.cuh>

__global__ void saxpy(int n, float a, const float* x, float* y) {
    SMSCOPE_PROBE();
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) {
        return;
    }
    y[i] += a * x[i];
}

int main() try {
    const int n = 1'000'000;
    const int block = 256;
    float* x = nullptr;
    float* y = nullptr;
    cudaMalloc(&x, n * sizeof(float));
    cudaMalloc(&y, n * sizeof(float));
    cudaMemset(x, 0, n * sizeof(float));
    cudaMemset(y, 0, n * sizeof(float));

    smscope::Probe probe(saxpy);
    saxpy<<<(n + block - 1) / block, block>>>(n, 2.0F, x, y);
    probe.save("saxpy.csv");

    cudaFree(x);
    cudaFree(y);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
