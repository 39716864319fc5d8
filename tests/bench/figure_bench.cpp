#include "app/paint/figure/figure.h"
#include "app/support/text.h"
#include "core/formats/open.h"
#include "core/trace/trace_file.h"
#include "tests/bench/measure.h"
#include "tests/support/scratch_directory.h"

#include <benchmark/benchmark.h>

namespace smscope::bench {
namespace {

/// What `smscope export t.smtrace -o t.png` does. The peak counts fonts and the image too.
void export_png(benchmark::State& state) {
    constexpr std::int64_t blocks = 10'000'000;
    const test::ScratchDirectory scratch;
    const std::string file = scratch / "uneven.smtrace";
    save_trace(uneven_trace(blocks), file);
    for ([[maybe_unused]] auto iteration : state) {
        reset_peak_memory();
        const double before = process_bytes("VmRSS:");
        const double milliseconds = milliseconds_for([&] {
            const auto trace = std::make_shared<const Trace>(open_trace({file}));
            saveFigure(figureOfTrace(trace, Metric::warps, std::nullopt), toQt(scratch / "uneven.png"));
        });
        state.SetIterationTime(milliseconds / 1000);
        state.counters = {{"peak_bytes_a_block", (process_bytes("VmHWM:") - before) / blocks}};
    }
}
BENCHMARK(export_png)->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);

} // namespace
} // namespace smscope::bench
