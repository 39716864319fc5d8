// Small CUDA programs for check.py to record: programs NAME. Each prints a checksum of its results.

#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

using Word = unsigned long long;
using namespace std::chrono_literals;

/// What a block saw of itself.
struct Truth {
    Word sm, start, end;
};

__device__ Word total;

__device__ Word timer() {
    Word now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__global__ void spin(unsigned duration_ns, unsigned jitter_ns, Truth* truth) {
    const Word start = timer();
    const Word length = duration_ns + Word{jitter_ns} * (blockIdx.x * 2654435761U >> 16) / 65536;
    // Warps that polled without a pause would keep the younger ones from ever being scheduled.
    for (Word spent = 0; spent < length; spent = timer() - start) {
        __nanosleep((length - spent) / 4);
    }
    if (threadIdx.x == 0) {
        atomicAdd(&total, blockIdx.x + 1);
        if (truth != nullptr) {
            unsigned sm;
            asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
            truth[blockIdx.x] = {sm, start, timer()};
        }
    }
}

__global__ void tick() {
    if ((blockIdx.x | blockIdx.y | blockIdx.z | threadIdx.x | threadIdx.y) == 0) {
        atomicAdd(&total, 1);
    }
}

__global__ void fault() {
    __trap();
}

cudaStream_t new_stream() {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return stream;
}

void uneven() {
    constexpr int blocks = 6000;
    Truth* truth;
    cudaMalloc(&truth, blocks * sizeof(Truth));
    for (const auto [threads, smem] : {std::pair{256, 0}, {128, 40000}, {96, 0}, {32, 0}, {1024, 0}}) {
        cudaMemset(truth, 0, blocks * sizeof(Truth));
        spin<<<blocks, threads, smem>>>(20'000, 40'000, truth);
        std::vector<Truth> seen(blocks);
        cudaMemcpy(seen.data(), truth, blocks * sizeof(Truth), cudaMemcpyDeviceToHost);
        for (const Truth& block : seen) {
            std::printf("block %llu %llu %llu\n", block.sm, block.start, block.end);
        }
    }
}

void graph() {
    const cudaStream_t main_stream = new_stream();
    const cudaStream_t side = new_stream();
    cudaEvent_t fork;
    cudaEventCreate(&fork);
    cudaStreamBeginCapture(main_stream, cudaStreamCaptureModeGlobal);
    cudaEventRecord(fork, main_stream);
    cudaStreamWaitEvent(side, fork);
    spin<<<50, 64, 1000, side>>>(100'000, 0, nullptr);
    for (int node = 1; node <= 600; ++node) {
        spin<<<node, 32, 0, main_stream>>>(5'000, 0, nullptr);
    }
    cudaEventRecord(fork, side);
    cudaStreamWaitEvent(main_stream, fork);
    cudaGraph_t captured;
    cudaGraphExec_t exec;
    cudaStreamEndCapture(main_stream, &captured);
    cudaGraphInstantiate(&exec, captured);
    cudaGraphDestroy(captured);
    for (int replay = 0; replay < 10; ++replay) {
        cudaGraphLaunch(exec, main_stream);
    }
}

void threads() {
    std::vector<std::thread> all;
    for (int thread = 0; thread < 4; ++thread) {
        all.emplace_back([] {
            for (int launch = 0; launch < 100; ++launch) {
                tick<<<dim3(5, 4, 3), dim3(8, 8), 0, cudaStreamPerThread>>>();
            }
        });
    }
    for (auto& thread : all) {
        thread.join();
    }
}

void phases() {
    for (int step = 0; step < 10; ++step) {
        if (step == 4) {
            cudaProfilerStart();
        }
        nvtxRangePushA(("step " + std::to_string(step)).c_str());
        spin<<<100 + step, 64>>>(10'000, 0, nullptr);
        tick<<<200 + step, 64>>>();
        cudaDeviceSynchronize();
        nvtxRangePop();
        if (step == 6) {
            cudaProfilerStop();
        }
    }
}

void ticks(int launches, int blocks, int threads = 32) {
    for (int launch = 0; launch < launches; ++launch) {
        tick<<<blocks, threads>>>();
    }
}

void ticks_then_rest() {
    ticks(20, 100);
    cudaDeviceSynchronize();
    std::this_thread::sleep_for(500ms);
}

const std::map<std::string, void (*)()> programs{
    {"spin",
     [] {
         for (int round = 0; round < 3; ++round) {
             spin<<<1057, 256>>>(50'000, 0, nullptr);
             cudaDeviceSynchronize();
         }
     }},
    {"uneven", uneven},
    {"graph", graph},
    {"threads", threads},
    {"phases", phases},
    {"streams",
     [] {
         const cudaStream_t streams[] = {new_stream(), new_stream()};
         for (const cudaStream_t stream : streams) {
             spin<<<60, 128, 0, stream>>>(2'000'000, 0, nullptr);
         }
     }},
    {"small-then-large",
     [] {
         spin<<<8, 32>>>(5'000'000, 0, nullptr);
         ticks(5, 50'000, 256);
     }},
    {"flood",
     [] {
         ticks(200, 20'000);
         ticks(1, 200'000);
     }},
    {"shapes",
     [] {
         for (const int blocks : {1, 16, 132, 528, 2112}) {
             for (const int threads : {32, 256, 1024}) {
                 for (int round = 0; round < 5; ++round) {
                     spin<<<blocks, threads>>>(10'000, 0, nullptr);
                 }
             }
         }
     }},
    {"repeats",
     [] {
         for (int round = 0; round < 50; ++round) {
             ticks(20, 5'000, 256);
             std::this_thread::sleep_for(round < 49 ? 1ms : 200ms);
         }
         std::raise(SIGKILL);
     }},
    {"reset",
     [] {
         ticks(5, 100);
         cudaDeviceReset();
         ticks(5, 100);
     }},
    {"no-wait",
     [] {
         spin<<<100, 64>>>(50'000'000, 0, nullptr);
         std::exit(7);
     }},
    {"killed",
     [] {
         ticks_then_rest();
         spin<<<1, 32>>>(200'000'000, 0, nullptr);
         std::raise(SIGKILL);
     }},
    {"fault",
     [] {
         ticks_then_rest();
         fault<<<1, 32>>>();
     }},
};

int main(int, char** argv) {
    programs.at(argv[1])();
    const cudaError_t status = cudaDeviceSynchronize();
    Word sum = 0;
    cudaMemcpyFromSymbol(&sum, total, sizeof sum);
    std::printf("checksum %llu %s\n", sum, cudaGetErrorName(status));
    return status == cudaSuccess ? 0 : 3;
}
