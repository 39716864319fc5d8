#include "core/run/sweep/meters.h"

#include "core/base/text.h"
#include "core/scenario/knobs.h"
#include "core/scenario/resolve_launch.h"
#include "core/trace/launch_stats.h"

#include <algorithm>

namespace smscope {
namespace {

/// With the registers that the kernel has when it is timed, which is without the probe.
void take_shape(const Trace& trace, const LaunchTrace& launch, SweepPoint& point) {
    LaunchTrace timed{
        .device = launch.device, .grid = launch.grid, .shape = launch.shape, .cluster = launch.cluster};
    if (timed.shape && launch.measurements->unprobed_ns) {
        timed.shape->regs = launch.measurements->unprobed_regs.value_or(timed.shape->regs);
    }
    if (const auto theory = theory_of(trace, timed)) {
        point.occupancy = theory->fraction();
        point.blocks_per_sm = theory->blocks_per_sm;
        point.regs = timed.shape->regs;
    }
    point.local_bytes = launch.measurements->local_bytes;
}

std::string subject_of(const Trace& trace, size_t launch) {
    const LaunchTrace& swept = trace.launches.at(launch);
    const SharedText& workload = swept.tags.workload;
    const std::string name = workload.empty() || trace.launches.size() > 1 ? swept.name : workload;
    return trace.launches.size() > 1 ? fmt::format("{}, among {} launches", name, trace.launches.size())
                                     : name;
}

} // namespace

Scenario scenario_at(Scenario base, size_t launch, const Sweep& sweep, const SweepPoint& point) {
    for (size_t axis = 0; axis < sweep.axes.size(); ++axis) {
        set_knob(base, launch, sweep.axes[axis].knob, point.values[axis]);
    }
    return base;
}

void check_sweep_knobs(const Scenario& base, size_t launch, const Sweep& sweep) {
    try {
        for (const SweepPoint& point : sweep.points) {
            scenario_at(base, launch, sweep, point);
        }
    } catch (const Error& error) {
        throw Error(ErrorKind::usage, error.what(), error.remedy());
    }
}

PointMeter scenario_meter(Scenario base, size_t launch, Runner& runner, RunOptions options, int repeats) {
    options.keep_blocks = false;
    options.timing_repeats = base.launches.size() == 1 ? repeats : 0;
    options.reference = base;
    return [=, &runner, base = std::move(base), options = std::move(options)](SweepPoint& point, Sweep& sweep,
                                                                              const Progress& progress) {
        const Scenario scenario = scenario_at(base, launch, sweep, point);
        const Trace trace = runner.run(scenario, options, progress);
        sweep.subject = sweep.subject.empty() ? subject_of(trace, launch) : sweep.subject;
        sweep.device = trace.devices.at(0).name;
        sweep.source = source_of(trace);
        take_shape(trace, trace.launches.at(launch), point);
        for (const LaunchTrace& one : trace.launches) {
            if (one.measurements->result == ResultCheck::wrong) {
                point.status = PointStatus::wrong;
                point.problem = join(worded(one.notes, Voice::plain), " ");
            }
        }
        point.samples_ns = trace.launches.front().measurements->unprobed_samples_ns;
        if (!point.samples_ns.empty()) {
            sweep.method = fmt::format("Kernel time without the probe, caches warm; median of {}", repeats);
            return;
        }
        point.samples_ns = {time_of(trace).length()};
        if (sweep.source == Source::simulated) {
            sweep.method = "Predicted time; a block's own time is a knob, and no cache is modelled";
            return;
        }
        sweep.method =
            fmt::format("First start to last end with the probe, caches warm; median of {}", repeats);
        RunOptions untimed = options;
        untimed.timing_repeats = 0;
        while (std::ssize(point.samples_ns) < repeats) {
            point.samples_ns.push_back(time_of(runner.run(scenario, untimed, progress)).length());
        }
    };
}

std::vector<std::string> command_at(std::vector<std::string> command, const Sweep& sweep,
                                    const SweepPoint& point) {
    for (size_t axis = 0; axis < sweep.axes.size(); ++axis) {
        const std::string mark = "{" + sweep.axes[axis].knob + "}";
        bool found = false;
        for (std::string& word : command) {
            for (size_t at = 0; (at = word.find(mark, at)) != std::string::npos;
                 at += point.values[axis].size()) {
                word.replace(at, mark.size(), point.values[axis]);
                found = true;
            }
        }
        if (!found) {
            fail(ErrorKind::usage,
                 "The program's arguments never mention {}, so every point would be the same.", mark);
        }
    }
    return command;
}

void add_recording(const Trace& trace, int exit_status, SweepPoint& point, Sweep& sweep) {
    if (trace.launches.empty()) {
        fail(ErrorKind::does_not_fit, "The program ran no kernel, and ended with status {}.", exit_status);
    }
    std::map<std::string, Ticks> by_kernel;
    Ticks total = 0;
    for (const LaunchTrace& launch : trace.launches) {
        by_kernel[launch.name] += launch.time.length();
        total += launch.time.length();
    }
    const auto costliest =
        std::ranges::max_element(by_kernel, {}, [](const auto& entry) { return entry.second; });
    const LaunchTrace& shown =
        *std::ranges::find(trace.launches, SharedText(costliest->first), &LaunchTrace::name);
    take_shape(trace, shown, point);
    point.samples_ns.push_back(total);
    sweep.device = trace.devices.at(static_cast<size_t>(shown.device)).name;
    sweep.method =
        fmt::format("Sum of kernel times from CUPTI, caches as the program leaves them; median of {}",
                    point.samples_ns.size());
    if (exit_status != 0) {
        point.status = PointStatus::wrong;
        point.problem = fmt::format("The program ended with status {}.", exit_status);
    }
}

} // namespace smscope
