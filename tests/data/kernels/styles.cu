// Kernels of different styles, in a file that also has a host program.
#include "styles_helper.cuh"

#include <cuda_runtime.h>

#include <cstdint>
#include <cstdio>
#include <vector>

using namespace std;

// Threads past the end return before a barrier that the others wait at.
__global__ void early_return(const float* in, float* out, int n) {
    __shared__ float staged[1024];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) {
        return;
    }
    staged[threadIdx.x] = in[i];
    __syncthreads();
    out[i] = 2 * staged[threadIdx.x];
}

extern "C" __global__ void several_exits(const float* in, float* out, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) {
        return;
    }
    float value = in[i];
    if (value < -0.5F) {
        out[i] = 0;
        return;
    }
    for (int step = 0; step < 200; ++step) {
        value = value * value + 0.26F;
        if (value > 2) {
            out[i] = step;
            return;
        }
    }
    out[i] = value;
}

__global__ void device_call(const float* in, float* out, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    leave_unless(i < n);
    out[i] = polish(in[i]);
}

template <typename T, int ITEMS>
__global__ void __launch_bounds__(512) scaled(const T* in, T* out, int n) {
    const int first = blockIdx.x * blockDim.x * ITEMS + threadIdx.x;
    for (int item = 0; item < ITEMS; ++item) {
        if (const int i = first + item * blockDim.x; i < n) {
            out[i] = 3 * in[i];
        }
    }
}

struct Image {
    int width;
    const float* pixels;
    float gain;
};

__global__ void blur_2d(Image image, float* out) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || y < 1 || x >= image.width - 1 || y >= image.width - 1) {
        return;
    }
    const float* at = image.pixels + y * image.width + x;
    out[y * image.width + x] = image.gain * (at[-1] + at[1] + at[-image.width] + at[image.width]);
}

// Right only where the block size is a power of two.
__global__ void tree_sum(const uint32_t* in, uint32_t* total, int n) {
    extern __shared__ uint32_t partial[];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    partial[threadIdx.x] = i < n ? in[i] : 0;
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) {
            partial[threadIdx.x] += partial[threadIdx.x + half];
        }
    }
    if (threadIdx.x == 0) {
        atomicAdd(total, partial[0]);
    }
}

// The last warp outlives the first by `cycles`.
__global__ void slow_last_warp(int cycles) {
    const int thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    if (thread + 1 == blockDim.x * blockDim.y * blockDim.z) {
        for (const long long start = clock64(); clock64() - start < cycles;) {
        }
    }
}

__global__ void out_of_bounds(float* out) {
    out[(1ULL << 36) + threadIdx.x] = 1;
}

int main() {
    vector<float> host(1000);
    float* data = nullptr;
    cudaMalloc(&data, host.size() * sizeof(float));
    early_return<<<4, 256>>>(data, data, 1000);
    printf("done { \"here\"\n");
}
