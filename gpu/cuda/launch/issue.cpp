#include "gpu/cuda/launch/issue.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <numeric>
#include <thread>

namespace smscope {
namespace {

double host_ns() {
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

/// Sleeping is too coarse for the last stretch.
void wait_until_ns(double deadline) {
    constexpr double spun_ns = 2e6;
    if (const double ahead = deadline - host_ns(); ahead > spun_ns) {
        std::this_thread::sleep_for(std::chrono::duration<double, std::nano>(ahead - spun_ns));
    }
    while (host_ns() < deadline) {
    }
}

struct OpenStream {
    CUstream handle = nullptr;
    int priority = 0;
    double latest_ns = 0;
};

} // namespace

Issued issue_launches(Gpu& gpu, const std::vector<Issue>& launches) {
    std::map<int, OpenStream> streams;
    std::map<int, size_t> streams_by_priority;
    std::vector<double> due;
    for (const Issue& launch : launches) {
        OpenStream& stream = streams[launch.stream];
        if (stream.handle == nullptr) {
            stream.priority = gpu.usable_priority(launch.priority);
            stream.handle = gpu.stream(streams_by_priority[stream.priority]++, stream.priority);
        }
        // A launch cannot be issued before the one ahead of it in its stream.
        stream.latest_ns = std::max(stream.latest_ns, launch.at_ns);
        due.push_back(stream.latest_ns);
    }
    Issued issued{std::vector<size_t>(launches.size()), std::vector<Ticks>(launches.size())};
    std::iota(issued.order.begin(), issued.order.end(), 0);
    std::ranges::stable_sort(issued.order, {}, [&](size_t index) { return due[index]; });
    gpu.wait();

    // The GPU hears of a launch as the call returns, so each call starts early by what one takes: the
    // shortest seen, which creeps up so that it can follow a slower host.
    static double call_ns = INFINITY;
    const double begin = host_ns();
    std::optional<double> first;
    for (const size_t index : issued.order) {
        const Issue& launch = launches[index];
        const OpenStream& stream = streams[launch.stream];
        const int priority = gpu.usable_priority(launch.priority);
        launch.kernel->prepare(launch.call);
        if (first) {
            wait_until_ns(*first + due[index] - due[issued.order.front()] - call_ns);
        }
        const double before = host_ns();
        launch.kernel->launch(launch.call, stream.handle,
                              priority == stream.priority ? std::nullopt : std::optional(priority));
        const double after = host_ns();
        call_ns = std::min(call_ns * 1.02, after - before);
        first = first.value_or(after);
        issued.time_ns[index] = std::llround(after - *first);
    }
    for (const auto& [id, stream] : streams) {
        gpu.wait(stream.handle);
    }
    issued.elapsed_ns = host_ns() - begin;
    return issued;
}

} // namespace smscope
