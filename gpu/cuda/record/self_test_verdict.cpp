// The part of the self-test that judges its two runs and their trace.

#include "core/base/text.h"
#include "gpu/cuda/inject/exchange/twin_records.h"
#include "gpu/cuda/record/self_test.h"

#include <algorithm>
#include <cstdlib>

namespace smscope {
namespace {

/// A context switch between the stub's reading and the probe's can part them, so a few blocks may differ.
bool agrees_with_probe(const LaunchTrace& launch, const SelfTestReport& report) {
    const auto& probed = report.probed_blocks;
    if (probed.empty() || launch.blocks.size() != probed.size()) {
        return false;
    }
    const std::int64_t tolerated_ns = 2'000 + 2 * report.timer_step_ns;
    const std::int64_t probe_origin =
        std::ranges::min(probed, {}, [](const auto& block) { return block[1]; })[1];
    const auto agreeing = std::ranges::count_if(launch.blocks, [&](const Block& block) {
        const auto& [sm, start, end] = probed.at(block.index);
        const auto is_near = [&](Ticks ours, std::int64_t probes) {
            return std::abs((ours - launch.time.start) - (probes - probe_origin)) <= tolerated_ns;
        };
        return block.sm == sm && is_near(block.start, start) && is_near(block.end, end);
    });
    return 10 * agreeing >= 9 * std::ssize(probed);
}

bool has_known_turns(const LaunchTrace& launch) {
    const Inside& inside = *launch.inside;
    return std::ranges::all_of(inside.warps, [&](const Warp& warp) {
        const auto turns = std::ranges::count(inside.ranges_of(warp.block), warp.index, &WarpRange::warp);
        return turns == 1 + warp.block % most_test_turns;
    });
}

std::string problem_inside(const Trace& trace, spool::Depth depth) {
    bool saw_turns = false;
    for (const LaunchTrace& launch : trace.launches) {
        const std::uint32_t warps_per_block = warps_in(launch.shape.value_or(BlockShape{}).threads);
        if (launch.inside->warps.size() != launch.blocks.size() * warps_per_block) {
            return fmt::format("Warps of {} were not recorded.", launch.name);
        }
        if (depth == spool::Depth::loops && launch.name.str().starts_with(looping_test_kernel)) {
            if (!has_known_turns(launch)) {
                return "The twins' turns differ from those that the kernel made.";
            }
            saw_turns = true;
        }
    }
    return depth == spool::Depth::loops && !saw_turns ? "Its kernels with loops were not seen." : "";
}

std::string problem_with(const Trace& trace, const SelfTestReport& recorded) {
    for (const Note& note : trace.notes) {
        if (severity_of(note) == Severity::error) {
            return worded(note, Voice::plain);
        }
    }
    for (const LaunchTrace& launch : trace.launches) {
        if (std::ssize(launch.blocks) != launch.grid->count()) {
            return fmt::format("Blocks of {} were not recorded. {}", launch.name,
                               join(worded(launch.notes, Voice::plain), " "));
        }
    }
    const auto probed = std::ranges::find_if(
        trace.launches, [](const auto& launch) { return launch.name == probed_test_kernel; });
    if (probed == trace.launches.end()) {
        return "Its kernels were not seen.";
    }
    // A graph's node that wrote no records is taken not to have run, and is not in the trace.
    if (const std::int64_t missing = recorded.launches - std::ssize(trace.launches); missing > 0) {
        return fmt::format("{} of its {} launches were not recorded.", missing, recorded.launches);
    }
    if (probed->recorder == Recorder::twin && !agrees_with_probe(*probed, recorded)) {
        return "The twins' times differ from the probe's.";
    }
    return {};
}

} // namespace

SelfTestResult judge_self_test(const SelfTestReport& untouched, const SelfTestReport& recorded,
                               const Trace& trace, spool::Depth depth) {
    if (untouched.checksums.empty() || recorded.checksums != untouched.checksums) {
        return {.problem = "Recording changed a kernel's results."};
    }
    std::string problem = problem_with(trace, recorded);
    if (problem.empty() && depth >= spool::Depth::warps) {
        problem = problem_inside(trace, depth);
    }
    return {.problem = std::move(problem),
            .cost = {.host_ns_per_launch = std::max(0.0, recorded.launch_ns - untouched.launch_ns),
                     .gpu_ns_per_launch = std::max(0.0, recorded.node_ns - untouched.node_ns),
                     .gpu_ns_per_block = std::max(0.0, recorded.block_ns - untouched.block_ns)}};
}

} // namespace smscope
