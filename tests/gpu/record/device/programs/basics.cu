// Programs that try threads, filters, copies and the ways in which a program can end.

#include "common.cuh"

#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>

#include <chrono>
#include <csignal>
#include <thread>

using namespace std::chrono_literals;

__global__ void fault() {
    __trap();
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
    nvtxRangePushA("all");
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

const Programs programs{
    {"spin",
     [] {
         for (int round = 0; round < 3; ++round) {
             spin<<<1057, 256>>>(50'000, 0, nullptr);
             cudaDeviceSynchronize();
         }
     }},
    {"uneven", uneven},
    {"threads", threads},
    {"phases", phases},
    {"streams",
     [] {
         const cudaStream_t streams[] = {new_stream(), new_stream()};
         for (const cudaStream_t stream : streams) {
             spin<<<60, 128, 0, stream>>>(2'000'000, 0, nullptr);
         }
     }},
    {"copies",
     [] {
         const cudaStream_t stream = new_stream();
         char* on_gpu = zeroed<char>(1 << 22);
         char* on_host;
         MUST(cudaMallocHost(&on_host, 1 << 22));
         const cudaGraphExec_t graph = captured(stream, [&] { tick<<<100, 32, 0, stream>>>(); });
         for (int round = 0; round < 3; ++round) {
             cudaMemcpyAsync(on_gpu, on_host, 1 << 22, cudaMemcpyHostToDevice, stream);
             spin<<<100, 64, 0, stream>>>(200'000, 0, nullptr);
             cudaMemcpyAsync(on_host, on_gpu, 1 << 21, cudaMemcpyDeviceToHost, stream);
             cudaGraphLaunch(graph, stream);
             cudaStreamSynchronize(stream);
             std::this_thread::sleep_for(20ms);
         }
     }},
    {"flood",
     [] {
         ticks(200, 10'000);
         ticks(1, 500'000);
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
    return run_program(programs, argv[1]);
}
