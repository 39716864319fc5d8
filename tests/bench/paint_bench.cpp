#include "app/paint/figure/figure.h"
#include "app/ui/views/launch_listing.h"
#include "tests/bench/screen.h"

#include <benchmark/benchmark.h>

#include <cmath>

namespace smscope::bench {
namespace {

const TimelinePtr& uneven_timeline(std::int64_t blocks) {
    static std::map<std::int64_t, TimelinePtr> timelines;
    TimelinePtr& timeline = timelines[blocks];
    return timeline ? timeline : timeline = make_timeline(uneven_trace(blocks));
}

Cost median_cost(const std::vector<Cost>& costs) {
    const auto median = [&](double Cost::* which) {
        std::vector<double> values;
        std::ranges::transform(costs, std::back_inserter(values), which);
        return median_of(values);
    };
    return {median(&Cost::wall_ms), median(&Cost::cpu_ms)};
}

/// One trace at every zoom level, by steps of 2 until the view is 2 µs.
class ZoomLevels {
public:
    ZoomLevels(std::int64_t blocks, double row_height)
        : scene_{.timeline = uneven_timeline(blocks), .rowHeight = row_height, .minimap = true},
          times_(static_cast<size_t>(std::log2(scene_.wholeWindow().length() / 2000)) + 1) {}

    /// Each round shows another part of the trace, so that no frame finds its data in the caches.
    void paint_round(Screen& screen, int round) {
        const TimeWindow whole = scene_.window = scene_.wholeWindow();
        const double place = std::fmod(0.618 * round + 0.1, 1.0);
        screen.forget();
        firsts_.push_back(screen.frame_ms(scene_));
        for (size_t level = 0; level < times_.size(); ++level) {
            const double length = std::ldexp(whole.length(), -static_cast<int>(level));
            scene_.window = {place * (whole.length() - length), place * (whole.length() - length) + length};
            scene_.firstRow = std::floor(place * 120);
            times_[level].push_back(screen.frame(scene_));
            plain_.push_back(screen.plain());
        }
    }

    /// The median frame of the slowest level.
    [[nodiscard]] Cost worst() const {
        Cost worst;
        for (const std::vector<Cost>& level : times_) {
            const Cost median = median_cost(level);
            worst = {std::max(worst.wall_ms, median.wall_ms), std::max(worst.cpu_ms, median.cpu_ms)};
        }
        return worst;
    }
    /// A trace's first frame also draws the minimap, which later ones reuse.
    [[nodiscard]] double first_ms() const { return median_of(firsts_); }
    [[nodiscard]] Cost plain() const { return median_cost(plain_); }

private:
    Scene scene_;
    std::vector<std::vector<Cost>> times_;
    std::vector<double> firsts_;
    std::vector<Cost> plain_;
};

/// What is compared takes turns, so that a change in the machine's speed touches all alike.
void paint(benchmark::State& state) {
    const double row_height = state.range(1) != 0 ? fitAllRows : 0;
    ZoomLevels small(10'000, row_height);
    ZoomLevels own(state.range(0), row_height);
    Screen screen;
    for ([[maybe_unused]] auto iteration : state) {
        for (int round = 0; round < 21; ++round) {
            small.paint_round(screen, round);
            own.paint_round(screen, round);
        }
        const Cost worst = own.worst();
        state.SetIterationTime(worst.wall_ms / 1000);
        state.counters = {{"cpu_ms", worst.cpu_ms},
                          {"first_ms", own.first_ms()},
                          {"plain_ms", own.plain().cpu_ms},
                          {"x_plain", worst.wall_ms / own.plain().wall_ms},
                          {"cpu_x_plain", worst.cpu_ms / own.plain().cpu_ms},
                          {"x_10k", worst.cpu_ms / small.worst().cpu_ms}};
    }
}
BENCHMARK(paint)
    ->ArgNames({"blocks", "all_rows"})
    ->ArgsProduct({{10'000, 1'000'000, 10'000'000}, {0, 1}})
    ->Iterations(1)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);

/// As from a profiler: launches of 100 kernels, known by their spans, which the GPUs take in turn.
std::shared_ptr<const Trace> profile_of(std::int64_t launches, int gpus, size_t name_bytes) {
    std::vector<SharedText> names;
    for (int kernel = 0; kernel < 100; ++kernel) {
        names.emplace_back(std::string(name_bytes, 'k') + std::to_string(kernel));
    }
    Trace trace{.devices = std::vector(gpus, device_of(default_scenario()))};
    trace.launches.reserve(launches);
    for (std::int64_t i = 0; i < launches; ++i) {
        const Ticks start = 50'000 * (i / gpus);
        trace.launches.push_back({.name = names[i * 37 % 100],
                                  .source = Source::estimated,
                                  .device = static_cast<int>(i % gpus),
                                  .time = {start, start + 30'000 + i * 7919 % 15'000},
                                  .grid = Dim3{1000},
                                  .shape = BlockShape{},
                                  .detail = BlockDetail::on_demand});
    }
    return std::make_shared<const Trace>(std::move(trace));
}

/// What the window does with a profile. Only the frames are on its own thread.
void paint_profile(benchmark::State& state) {
    const auto trace = profile_of(state.range(0), static_cast<int>(state.range(1)), state.range(2));
    Screen screen;
    screen.frame_ms({.timeline = uneven_timeline(10'000)}); // Loads the fonts.
    for ([[maybe_unused]] auto iteration : state) {
        reset_peak_memory();
        const double before = process_bytes("VmRSS:");
        Scene scene{.minimap = true};
        const double indexing =
            milliseconds_for([&] { scene.timeline = std::make_shared<const Timeline>(trace); });
        state.SetIterationTime(indexing / 1000);
        state.counters["index_MB"] = (process_bytes("VmHWM:") - before) / 1e6;

        const TimeWindow whole = scene.window = scene.wholeWindow();
        state.counters["first_ms"] = screen.frame_ms(scene);
        state.counters["whole_ms"] = screen.frame_ms(scene);
        scene.window = {whole.end / 2, whole.end / 2 + 1e6};
        state.counters["zoomed_ms"] = screen.frame_ms(scene);
        scene.rowHeight = fitAllRows;
        state.counters["all_rows_ms"] = screen.frame_ms(scene);
        const LaunchQuery query{.words = {"k"}, .sortColumn = LaunchColumn::name};
        state.counters["table_ms"] =
            milliseconds_for([&] { benchmark::DoNotOptimize(LaunchListing(scene.timeline, query)); });
    }
}
BENCHMARK(paint_profile)
    ->ArgNames({"launches", "gpus", "name_bytes"})
    ->Args({100'000, 1, 40})
    ->Args({1'000'000, 1, 40})
    ->Args({100'000, 160, 40})
    ->Args({100'000, 1, 100'000})
    ->Iterations(1)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);

/// The largest files over every zoom level, with all 132 SMs shown.
void vector_figure(benchmark::State& state) {
    Figure figure = figureOf(uneven_timeline(10'000'000));
    figure.scene.rowHeight = state.range(0) != 0 ? fitAllRows : 0;
    const double whole = figure.scene.window.length();
    qsizetype svg = 0;
    qsizetype pdf = 0;
    for ([[maybe_unused]] auto iteration : state) {
        for (int zoom = 1; whole / zoom > 20'000; zoom *= 4) {
            figure.scene.window = {0, whole / zoom};
            svg = std::max(svg, figureSvg(figure).size());
            pdf = std::max(pdf, figurePdf(figure).size());
        }
    }
    state.counters = {{"svg_MB", static_cast<double>(svg) / 1e6}, {"pdf_MB", static_cast<double>(pdf) / 1e6}};
}
BENCHMARK(vector_figure)->ArgName("all_rows")->Arg(0)->Arg(1)->Iterations(1)->Unit(benchmark::kMillisecond);

} // namespace
} // namespace smscope::bench
