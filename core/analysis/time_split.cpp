#include "core/analysis/time_split.h"

#include "core/trace/launch_stats.h"

#include <algorithm>

namespace smscope {
namespace {

/// The time in the scope that SMs held a block of any of the launches. Empty unless all of their blocks are
/// stored, and for one whole launch, whose time is known already.
std::optional<double> shared_sm_time(const Trace& trace, const GpuUse& use,
                                     std::span<const LaunchIndex> launches, const Scope& scope) {
    const auto has_blocks = [&](LaunchIndex index) {
        return use.launches[index].known() && !trace.launches[index].blocks.empty();
    };
    const TimeRange first = trace.launches[launches.front()].time;
    const bool is_one_whole = launches.size() == 1 && overlap_of(first, scope.time.value_or(first)) == first;
    if (is_one_whole || !std::ranges::all_of(launches, has_blocks)) {
        return {};
    }
    std::vector<Block> blocks;
    for (const LaunchIndex index : launches) {
        for (Block block : trace.launches[index].blocks) {
            if (const TimeRange time{block.start, block.end}; scope.meets(time)) {
                const TimeRange inside = overlap_of(time, scope.time.value_or(time));
                block.start = inside.start;
                block.end = inside.end;
                blocks.push_back(block);
            }
        }
    }
    return launch_stats(trace, trace.launches[launches.front()], blocks).sm_busy_time.value_or(0);
}

struct OverlappingRun {
    std::span<const LaunchIndex> launches;
    Ticks end = 0;
};

/// The first of `by_start`, and those after it up to the first moment when none of them runs.
OverlappingRun overlapping_run(const Trace& trace, std::span<const LaunchIndex> by_start) {
    Ticks end = trace.launches[by_start.front()].time.end;
    size_t count = 1;
    for (; count < by_start.size() && trace.launches[by_start[count]].time.start < end; ++count) {
        end = std::max(end, trace.launches[by_start[count]].time.end);
    }
    return {by_start.first(count), end};
}

TimeSplit split_of_device(const Trace& trace, const GpuUse& use, size_t device, const Scope& scope) {
    std::vector<LaunchIndex> launches = use.devices[device].launches;
    TimeSplit split{.device = static_cast<int>(device), .some_launch = launches.front()};
    std::erase_if(launches, [&](LaunchIndex index) { return !scope.has(trace.launches[index]); });
    const double sm_count = std::max(1, trace.devices[device].sm_count);
    split.estimated = std::ranges::any_of(launches, [&](LaunchIndex index) {
        const LaunchTrace& launch = trace.launches[index];
        return launch.source == Source::estimated || launch.measurements->distorted;
    });
    const StretchesInScope in_scope(use.devices[device], scope);
    const std::span<const Stretch> stretches = in_scope.all();
    split.elapsed = in_scope.elapsed();
    for (const Stretch& stretch : stretches) {
        if (stretch.running == 0) {
            split.idle_gpu += static_cast<double>(stretch.time.length());
            split.idle_by_recorder += stretch.recorders;
        } else if (stretch.unknown > 0) {
            split.unknown += static_cast<double>(stretch.time.length());
        }
    }
    auto stretch = stretches.begin();
    // Launches that overlap may share SMs, so each run of them is counted together.
    for (std::span<const LaunchIndex> rest = launches; !rest.empty();) {
        const auto [together, end] = overlapping_run(trace, rest);
        rest = rest.subspan(together.size());
        double busy = 0;
        for (; stretch != stretches.end() && stretch->time.start < end; ++stretch) {
            if (stretch->running > 0 && stretch->unknown == 0) {
                busy +=
                    static_cast<double>(stretch->time.length()) * std::min(1.0, stretch->busy_sms / sm_count);
            }
        }
        const auto exact = shared_sm_time(trace, use, together, scope);
        split.busy_sms += exact ? *exact / sm_count : busy;
    }
    split.empty_sms =
        std::max(0.0, static_cast<double>(split.elapsed) - split.idle_gpu - split.unknown - split.busy_sms);
    return split;
}

} // namespace

std::vector<TimeSplit> split_time(const Trace& trace, const GpuUse& use, const Scope& scope) {
    std::vector<TimeSplit> splits;
    for (size_t device = 0; device < use.devices.size(); ++device) {
        if (!use.devices[device].launches.empty() && scope.has_device(static_cast<int>(device))) {
            splits.push_back(split_of_device(trace, use, device, scope));
        }
    }
    return splits;
}

bool is_program(const Trace& trace) {
    constexpr size_t few_launches = 12;
    return trace.launches.size() > few_launches || (!trace.scenario && !trace.processes.empty());
}

} // namespace smscope
