#include "gpu/record/host_events.h"

#include "gpu/record/spool/launch_filter.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace smscope {
namespace {

std::int64_t issue_time(const ProcessLog& log, const spool::Launch& launch) {
    const spool::Call* call = call_of(log, launch);
    return call != nullptr ? call->host_ns : launch.start_ns;
}

} // namespace

const spool::Call* call_of(const ProcessLog& log, const spool::Launch& launch) {
    const auto found = log.calls.find(launch.call);
    return found != log.calls.end() ? &found->second : nullptr;
}

void filter_launches(ProcessLog& log, const spool::Settings& settings) {
    std::ranges::stable_sort(log.launches, {}, [&](const spool::Launch& launch) {
        return std::pair(issue_time(log, launch), launch.start_ns);
    });
    std::ranges::stable_sort(log.profiling, {}, &spool::Profiling::host_ns);
    spool::LaunchFilter filter(settings);
    std::unordered_map<std::uint32_t, bool> matches;
    for (const auto& [id, symbol] : log.symbols) {
        matches[id] = filter.matches(symbol.c_str());
    }
    std::vector<spool::Launch> kept;
    auto change = log.profiling.begin();
    for (const spool::Launch& launch : log.launches) {
        for (; change != log.profiling.end() && change->host_ns <= issue_time(log, launch); ++change) {
            filter.set_profiling(change->on);
        }
        if (matches[launch.name] && filter.take()) {
            kept.push_back(launch);
        }
    }
    log.launches = std::move(kept);
}

std::vector<const LoggedRange*> ranges_of_launches(const ProcessLog& log) {
    std::vector<const LoggedRange*> ranges;
    ranges.reserve(log.ranges.size());
    for (const LoggedRange& range : log.ranges) {
        ranges.push_back(&range);
    }
    std::ranges::stable_sort(ranges, {}, [](const LoggedRange* range) { return range->host_ns; });
    std::vector<size_t> order(log.launches.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](size_t at) { return issue_time(log, log.launches[at]); });

    // Launches come in order of time, so a range that has ended is never needed again.
    using Stack = std::vector<const LoggedRange*>;
    const auto innermost = [](Stack& stack, std::int64_t time) {
        while (!stack.empty() && stack.back()->end_ns.value_or(INT64_MAX) < time) {
            stack.pop_back();
        }
        return stack.empty() ? nullptr : stack.back();
    };
    std::map<std::int64_t, Stack> by_thread;
    Stack of_all_threads;
    std::vector<const LoggedRange*> found(log.launches.size());
    auto next = ranges.begin();
    for (const size_t at : order) {
        const spool::Call* call = call_of(log, log.launches[at]);
        if (call == nullptr) {
            continue;
        }
        for (; next != ranges.end() && (*next)->host_ns <= call->host_ns; ++next) {
            by_thread[(*next)->thread].push_back(*next);
            of_all_threads.push_back(*next);
        }
        const LoggedRange* own = innermost(by_thread[call->thread], call->host_ns);
        found[at] = own != nullptr ? own : innermost(of_all_threads, call->host_ns);
    }
    return found;
}

GpuToHost::GpuToHost(std::span<const spool::Clock> readings) {
    if (readings.empty()) {
        return;
    }
    origin_ = readings.front();
    const auto elapsed = [&](const spool::Clock& clock) { return double(clock.gpu_ns - origin_.gpu_ns); };
    const auto gained = [&](const spool::Clock& clock) {
        return double(clock.host_ns - origin_.host_ns) - elapsed(clock);
    };
    const auto count = double(readings.size());
    double mean_elapsed = 0;
    double mean_gained = 0;
    for (const spool::Clock& clock : readings) {
        mean_elapsed += elapsed(clock) / count;
        mean_gained += gained(clock) / count;
    }
    double spread = 0;
    double covariance = 0;
    for (const spool::Clock& clock : readings) {
        spread += std::pow(elapsed(clock) - mean_elapsed, 2);
        covariance += (elapsed(clock) - mean_elapsed) * (gained(clock) - mean_gained);
    }
    // Readings a few microseconds off say nothing of the drift unless they are far apart.
    constexpr double least_deviation_ns = 50e6;
    drift_ = std::sqrt(spread / count) > least_deviation_ns ? covariance / spread : 0;
    offset_ = mean_gained - drift_ * mean_elapsed;
}

std::int64_t GpuToHost::offset_at(std::int64_t gpu_ns) const {
    return origin_.host_ns - origin_.gpu_ns +
           std::llround(offset_ + drift_ * double(gpu_ns - origin_.gpu_ns));
}

} // namespace smscope
