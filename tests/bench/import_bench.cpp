#include "core/formats/open.h"
#include "core/text/report_text.h"
#include "tests/bench/measure.h"
#include "tests/support/scratch_directory.h"

#include <benchmark/benchmark.h>

namespace smscope::bench {
namespace {

/// Kernels of a million blocks each. With nothing else in it, a file holds the most launches for its size.
void write_kineto_trace(const std::string& path, std::int64_t bytes, bool with_host_events) {
    std::ofstream file(path, std::ios::binary);
    file
        << R"({"deviceProperties":[{"id":0,"name":"NVIDIA H100","computeMajor":9,"computeMinor":0,"numSms":132}],)"
        << R"("traceEvents":[{"ph":"M"})";
    for (std::int64_t id = 1, written = 0; written < bytes; ++id) {
        const std::int64_t us = 7'000'000'000'000 + 50 * id;
        std::string events = fmt::format(
            R"j(,{{"ph":"X","cat":"kernel","name":"void at::native::kernel_{2}<4, float>(int, float*)","pid":0,"tid":7,)j"
            R"("ts":{1}.152,"dur":36.737,"args":{{"External id":{0},"queued":0,"device":0,"context":1,"stream":7,)"
            R"("correlation":{0},"registers per thread":32,"shared memory":4224,"blocks per SM":7575.757,)"
            R"("warps per SM":60606.06,"grid":[1000000,1,1],"block":[256,1,1],"est. achieved occupancy %":100}}}})",
            id, us + 10, id % 100);
        if (with_host_events) {
            events += fmt::format(
                R"(,{{"ph":"X","cat":"cpu_op","name":"aten::add","pid":9,"tid":9,"ts":{1}.921,"dur":9.293,)"
                R"("args":{{"External id":{0},"Record function id":0,"Input Dims":[[64,512],[64,512]],"Ev Idx":{0}}}}})"
                R"(,{{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":9,"tid":9,"ts":{2}.387,"dur":4.113,)"
                R"("args":{{"External id":{0},"cbid":211,"correlation":{0}}}}})",
                id, us, us + 2);
        }
        file << events << '\n';
        written += std::ssize(events) + 1;
    }
    file << "]}";
}

struct ImportCost {
    double open_ms = 0;
    double report_ms = 0;
    double peak_bytes = 0;
    double launches = 0;
};

ImportCost import_cost(std::int64_t bytes, bool with_host_events) {
    const test::ScratchDirectory scratch;
    write_kineto_trace(scratch / "trace.json", bytes, with_host_events);
    reset_peak_memory();
    const double before = process_bytes("VmRSS:");
    Trace trace;
    ImportCost cost{milliseconds_for([&] { trace = open_trace({scratch / "trace.json"}); })};
    cost.report_ms = milliseconds_for([&] { report_text(Report(trace, {})); });
    cost.peak_bytes = process_bytes("VmHWM:") - before;
    cost.launches = static_cast<double>(trace.launches.size());
    return cost;
}

void import_kineto(benchmark::State& state) {
    constexpr std::int64_t bytes = 500'000'000;
    for ([[maybe_unused]] auto iteration : state) {
        const ImportCost small = import_cost(bytes / 10, state.range(0) == 1);
        const ImportCost large = import_cost(bytes, state.range(0) == 1);
        state.SetIterationTime(large.open_ms / 1000);
        state.counters = {{"launches", large.launches},
                          {"x_50MB", large.open_ms / small.open_ms},
                          {"report_ms", large.report_ms},
                          {"peak_x_file", large.peak_bytes / bytes}};
    }
}
BENCHMARK(import_kineto)
    ->ArgName("host_events")
    ->Arg(1)
    ->Arg(0)
    ->Iterations(1)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);

} // namespace
} // namespace smscope::bench
