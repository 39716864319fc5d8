// Times what it is asked to, as pytorch.py's `timed` does: reads a name, and prints microseconds.
// `timed adds` reads nothing, and prints the median time of each addition.

#include "common.cuh"

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <iostream>

constexpr int blocks = 65'536;

/// The worst case for any recorder: one float for each thread.
__global__ void add1(const float* in, float* out) {
    const unsigned index = blockIdx.x * 256 + threadIdx.x;
    out[index] = in[index] + 1;
}

__global__ void add4(const float4* in, float4* out) {
    const unsigned index = blockIdx.x * 128 + threadIdx.x;
    const float4 value = in[index];
    out[index] = {value.x + 1, value.y + 1, value.z + 1, value.w + 1};
}

/// Launches queue up behind a wait, so that only the GPU's time counts.
template <typename Launch>
double gpu_us(const Launch& launch) {
    constexpr int repeats = 4;
    cudaEvent_t start;
    cudaEvent_t end;
    MUST(cudaEventCreate(&start));
    MUST(cudaEventCreate(&end));
    spin<<<1, 1>>>(1'000'000, 0, nullptr);
    cudaEventRecord(start);
    for (int repeat = 0; repeat < repeats; ++repeat) {
        launch();
    }
    cudaEventRecord(end);
    MUST(cudaEventSynchronize(end));
    float ms = 0;
    cudaEventElapsedTime(&ms, start, end);
    return 1'000 * ms / repeats;
}

double host_us_per_launch() {
    constexpr int launches = 500;
    const auto start = std::chrono::steady_clock::now();
    for (int launch = 0; launch < launches; ++launch) {
        tick<<<132, 256>>>();
    }
    MUST(cudaDeviceSynchronize());
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() /
           launches;
}

int main(int count, char**) {
    float4* in = zeroed<float4>(blocks * 128);
    float4* out = zeroed<float4>(blocks * 128);
    const std::map<std::string, std::function<double()>> timings{
        {"add1", [&] { return gpu_us([&] { add1<<<blocks, 256>>>(&in->x, &out->x); }); }},
        {"add4", [&] { return gpu_us([&] { add4<<<blocks, 128>>>(in, out); }); }},
        {"empty launches", host_us_per_launch}};
    if (count > 1) {
        for (const char* name : {"add1", "add4"}) {
            std::array<double, 5> times{};
            std::ranges::generate(times, timings.at(name));
            std::ranges::sort(times);
            std::cout << name << " " << times[times.size() / 2] << std::endl;
        }
        return 0;
    }
    for (const auto& [name, time] : timings) {
        time();
    }
    std::cout << "ready" << std::endl;
    for (std::string name; std::getline(std::cin, name);) {
        std::cout << timings.at(name)() << std::endl;
    }
}
