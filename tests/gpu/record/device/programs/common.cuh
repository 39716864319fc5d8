#pragma once

// What the small CUDA programs share. Each file holds several, and is run as: FILE NAME. A program prints
// its results, which must be the same whether or not it is recorded.

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

using Word = unsigned long long;
using Programs = std::map<std::string, void (*)()>;

/// Takes the runtime's errors and the driver's.
#define MUST(call)                                                                                           \
    if (const int status = (call); status != 0) {                                                            \
        std::printf("%s failed with %d\n", #call, status);                                                   \
        std::exit(4);                                                                                        \
    }

/// Most kernels add to this, so a twin with its own copy would show.
__device__ Word total;

/// What a block saw of itself.
struct Truth {
    Word sm, start, end;
};

__device__ inline Word timer() {
    Word now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__device__ inline unsigned sm_id() {
    unsigned sm;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
    return sm;
}

__device__ inline void doze(Word length_ns) {
    // Warps that polled without a pause would keep the younger ones from ever being scheduled.
    const Word start = timer();
    for (Word spent = 0; spent < length_ns; spent = timer() - start) {
        __nanosleep((length_ns - spent) / 4);
    }
}

__global__ void spin(unsigned duration_ns, unsigned jitter_ns, Truth* truth) {
    const Word start = timer();
    doze(duration_ns + Word{jitter_ns} * (blockIdx.x * 2654435761U >> 16) / 65536);
    if (threadIdx.x == 0) {
        atomicAdd(&total, blockIdx.x + 1);
        if (truth != nullptr) {
            truth[blockIdx.x] = {sm_id(), start, timer()};
        }
    }
}

__global__ void tick() {
    if ((blockIdx.x | blockIdx.y | blockIdx.z | threadIdx.x | threadIdx.y) == 0) {
        atomicAdd(&total, 1);
    }
}

inline cudaStream_t new_stream() {
    cudaStream_t stream;
    MUST(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

template <typename T>
T* zeroed(size_t count) {
    T* values;
    MUST(cudaMalloc(&values, count * sizeof(T)));
    MUST(cudaMemset(values, 0, count * sizeof(T)));
    MUST(cudaDeviceSynchronize());
    return values;
}

template <typename T>
std::vector<T> fetched(const T* values, size_t count) {
    std::vector<T> copy(count);
    MUST(cudaDeviceSynchronize());
    MUST(cudaMemcpy(copy.data(), values, count * sizeof(T), cudaMemcpyDeviceToHost));
    return copy;
}

template <typename T>
void print_hash(const char* name, const T* values, size_t count) {
    const std::vector<T> copy = fetched(values, count);
    const std::string_view bytes(reinterpret_cast<const char*>(copy.data()), count * sizeof(T));
    std::printf("%s %zx\n", name, std::hash<std::string_view>{}(bytes));
}

/// The template is destroyed at once, as PyTorch does.
template <typename Launches>
cudaGraphExec_t captured(cudaStream_t stream, const Launches& launches) {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    launches();
    MUST(cudaStreamEndCapture(stream, &graph));
    MUST(cudaGraphInstantiate(&executable, graph));
    MUST(cudaGraphDestroy(graph));
    return executable;
}

inline int run_program(const Programs& programs, const char* name) {
    programs.at(name)();
    const cudaError_t status = cudaDeviceSynchronize();
    Word sum = 0;
    cudaMemcpyFromSymbol(&sum, total, sizeof sum);
    std::printf("checksum %llu %s\n", sum, cudaGetErrorName(status));
    return status == cudaSuccess ? 0 : 3;
}
