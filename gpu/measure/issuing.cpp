#include "gpu/measure/issuing.h"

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

/// A launch cannot be issued before the one ahead of it in its stream.
std::vector<double> due_times(const std::vector<IssueTime>& launches) {
    std::map<int, double> latest_ns;
    std::vector<double> due;
    for (const auto& [stream, at_ns] : launches) {
        latest_ns[stream] = std::max(latest_ns[stream], at_ns);
        due.push_back(latest_ns[stream]);
    }
    return due;
}

} // namespace

Issued issue_on_time(const std::vector<IssueTime>& launches, const IssueSteps& steps) {
    const std::vector<double> due = due_times(launches);
    Issued issued{std::vector<size_t>(launches.size()), std::vector<Ticks>(launches.size())};
    std::iota(issued.order.begin(), issued.order.end(), 0);
    std::ranges::stable_sort(issued.order, {}, [&](size_t index) { return due[index]; });

    // The GPU hears of a launch as the call returns, so each call starts early by what one takes: the
    // shortest seen, which creeps up so that it can follow a slower host.
    static double call_ns = INFINITY;
    const double begin = host_ns();
    std::optional<double> first;
    for (const size_t index : issued.order) {
        steps.prepare(index);
        if (first) {
            wait_until_ns(*first + due[index] - due[issued.order.front()] - call_ns);
        }
        const double before = host_ns();
        steps.launch(index);
        const double after = host_ns();
        call_ns = std::min(call_ns * 1.02, after - before);
        first = first.value_or(after);
        issued.time_ns[index] = std::llround(after - *first);
    }
    steps.wait_for_all();
    issued.elapsed_ns = host_ns() - begin;
    return issued;
}

} // namespace smscope
