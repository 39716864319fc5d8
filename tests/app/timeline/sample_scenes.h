#pragma once

#include "core/run/simulate/simulate.h"
#include "core/timeline/timeline.h"

namespace smscope::test {

/// Nine blocks for each of an H200's SMs, of which five fit, on a grid of 36 by 33.
inline Trace nineOnFive() {
    Scenario scenario = default_scenario();
    Launch& launch = scenario.launches.front();
    launch.grid = Dim3{36, 33};
    launch.block.threads = {128};
    launch.block.smem_bytes = 44'000;
    launch.jitter_us = 60;
    return simulate(scenario);
}

/// `count` launches known only by their spans, as from a profiler: "gemm", "relu", "gemm"...
inline Trace profiledLaunches(int count) {
    Trace trace{.devices = {device_of(default_scenario())}};
    for (Ticks i = 0; i < count; ++i) {
        trace.launches.push_back({.name = i % 2 == 0 ? "gemm" : "relu",
                                  .source = Source::estimated,
                                  .stream = i % 2,
                                  .time = {20'000 * i, 20'000 * i + (i == 7 ? 19'000 : 10'000)},
                                  .grid = Dim3{264},
                                  .shape = BlockShape{},
                                  .detail = BlockDetail::on_demand,
                                  .tags = {.op = i < 4 ? "aten::addmm" : "aten::conv2d"}});
    }
    return trace;
}

/// One launch on each of `count` GPUs, one after another, as from the ranks of a large job.
inline Trace manyRanks(int count) {
    Trace trace = profiledLaunches(count);
    trace.devices.resize(count, trace.devices.front());
    for (int rank = 0; rank < count; ++rank) {
        trace.launches[rank].device = rank;
    }
    return trace;
}

} // namespace smscope::test
