#include "core/formats/open.h"
#include "core/timeline/timeline.h"
#include "core/trace/trace_file.h"
#include "tests/bench/measure.h"
#include "tests/support/scratch_directory.h"

#include <benchmark/benchmark.h>

#include <chrono>

namespace smscope::bench {
namespace {

struct Opening {
    double milliseconds = 0;
    double peak_bytes = 0;
    double file_bytes = 0;
};

/// From a .smtrace to a timeline that is ready to paint.
Opening open_blocks(std::int64_t blocks) {
    const test::ScratchDirectory scratch;
    const std::string path = scratch / "uneven.smtrace";
    save_trace(uneven_trace(blocks), path);
    std::vector<double> times;
    double peak = 0;
    for (int run = 0; run < 5; ++run) {
        reset_peak_memory();
        const double before = process_bytes("VmRSS:");
        const auto start = std::chrono::steady_clock::now();
        const TimelinePtr timeline = make_timeline(open_trace({path}));
        times.push_back(
            std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
        peak = std::max(peak, process_bytes("VmHWM:") - before);
    }
    return {median_of(times), peak, static_cast<double>(std::filesystem::file_size(path))};
}

void open_file(benchmark::State& state) {
    constexpr std::int64_t blocks = 10'000'000;
    for ([[maybe_unused]] auto iteration : state) {
        const Opening small = open_blocks(blocks / 10);
        const Opening large = open_blocks(blocks);
        state.SetIterationTime(large.milliseconds / 1000);
        state.counters = {{"1M_ms", small.milliseconds},
                          {"x_1M", large.milliseconds / small.milliseconds},
                          {"peak_bytes_a_block", large.peak_bytes / blocks},
                          {"file_bytes_a_block", large.file_bytes / blocks}};
    }
}
BENCHMARK(open_file)->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);

} // namespace
} // namespace smscope::bench
