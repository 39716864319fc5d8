#include "core/formats/open.h"
#include "core/trace/trace_file.h"
#include "tests/bench/screen.h"
#include "tests/support/scratch_directory.h"

#include <benchmark/benchmark.h>

#include <cmath>
#include <random>

namespace smscope::bench {
namespace {

constexpr std::int64_t compared_count = 10'000'000;

/// A launch whose warps work through tiles. Each tile is a numbered phase that holds three more.
Trace phased_trace(std::int64_t blocks) {
    constexpr std::uint16_t warps = 8;
    constexpr std::int64_t phases_a_tile = 4;
    const std::int64_t tiles = compared_count / (blocks * warps * phases_a_tile);
    Scenario scenario = default_scenario();
    Launch& asked = scenario.launches.front();
    asked.grid = Dim3{static_cast<std::uint32_t>(blocks)};
    asked.block.threads = Dim3{32 * warps};
    asked.duration_us = 5.0 * static_cast<double>(tiles);
    asked.jitter_us = 20;
    Trace trace = simulate(scenario);

    LaunchTrace& launch = trace.launches.front();
    Inside& inside = launch.inside.edit();
    const auto label = [&](const char* name) { return inside.label_index({RangeLabel::Kind::phase, name}); };
    const std::uint16_t tile_label = label("tile");
    const std::array step_labels{label("load"), label("math"), label("store")};
    std::minstd_rand noise(static_cast<std::uint32_t>(blocks));
    for (const Block& block : launch.blocks) {
        const Ticks step = (block.end - block.start) / tiles / std::ssize(step_labels);
        const auto about_a_step = [&] { return step - static_cast<Ticks>(noise()) % (step / 8); };
        for (std::uint16_t warp = 0; warp < warps; ++warp) {
            inside.warps.push_back({block.start, block.end, block.index, warp});
            for (std::int64_t tile = 0; tile < tiles; ++tile) {
                Ticks start = block.start + tile * step * std::ssize(step_labels);
                inside.ranges.push_back(
                    {start, start + step * std::ssize(step_labels), block.index, warp, tile_label, tile});
                for (const std::uint16_t step_label : step_labels) {
                    inside.ranges.push_back({start, start + about_a_step(), block.index, warp, step_label});
                    start += step;
                }
            }
        }
    }
    inside.sort();
    return trace;
}

struct Showing {
    double open_ms = 0;  ///< From the file to the first frame.
    double frame_ms = 0; ///< At the slowest zoom level.
    double peak_bytes = 0;
};

/// Halves the view until it is 2 µs, and takes each level's median over several places.
double slowest_frame_ms(Scene scene, Screen& screen) {
    const double whole = scene.wholeWindow().length();
    double slowest = 0;
    for (int level = 0; std::ldexp(whole, -level) > 2000; ++level) {
        const double length = std::ldexp(whole, -level);
        std::vector<double> times;
        for (const double place : {0.1, 0.7, 0.3, 0.9, 0.5}) {
            scene.window = {place * (whole - length), place * (whole - length) + length};
            times.push_back(screen.frame_ms(scene));
        }
        slowest = std::max(slowest, median_of(times));
    }
    return slowest;
}

Showing cost_of_showing(const std::string& path, ColorBy color_by, Screen& screen) {
    screen.forget();
    reset_peak_memory();
    const double before = process_bytes("VmRSS:");
    Scene scene{.options = {.colorBy = color_by}, .minimap = true};
    Showing showing;
    showing.open_ms = milliseconds_for([&] { scene.timeline = make_timeline(open_trace({path})); });
    scene.window = scene.wholeWindow();
    showing.open_ms += screen.frame_ms(scene);
    showing.frame_ms = slowest_frame_ms(scene, screen);
    showing.peak_bytes = process_bytes("VmHWM:") - before;
    screen.forget();
    return showing;
}

Showing median_showing(const std::vector<Showing>& runs) {
    Showing middle;
    for (double Showing::* const figure : {&Showing::open_ms, &Showing::frame_ms, &Showing::peak_bytes}) {
        std::vector<double> values;
        values.reserve(runs.size());
        for (const Showing& run : runs) {
            values.push_back(run.*figure);
        }
        middle.*figure = median_of(values);
    }
    return middle;
}

/// Ten million phases against ten million blocks. The two take turns, so that a change in the machine's speed
/// touches both alike.
void open_and_paint_phases(benchmark::State& state) {
    const test::ScratchDirectory scratch;
    save_trace(uneven_trace(compared_count), scratch / "blocks.smtrace");
    save_trace(phased_trace(state.range(0)), scratch / "phases.smtrace");
    Screen screen;
    for ([[maybe_unused]] auto iteration : state) {
        std::vector<Showing> of_blocks;
        std::vector<Showing> of_phases;
        for (int run = 0; run < 3; ++run) {
            of_blocks.push_back(cost_of_showing(scratch / "blocks.smtrace", ColorBy::launch, screen));
            of_phases.push_back(cost_of_showing(scratch / "phases.smtrace", ColorBy::phase, screen));
        }
        const Showing blocks = median_showing(of_blocks);
        const Showing phases = median_showing(of_phases);
        state.SetIterationTime(phases.open_ms / 1000);
        state.counters = {{"frame_ms", phases.frame_ms},
                          {"peak_MB", phases.peak_bytes / 1e6},
                          {"x_open", phases.open_ms / blocks.open_ms},
                          {"x_frame", phases.frame_ms / blocks.frame_ms},
                          {"x_memory", phases.peak_bytes / blocks.peak_bytes}};
    }
}
// A persistent kernel, whose blocks each have 2,500 tiles; and one whose blocks each have one.
BENCHMARK(open_and_paint_phases)
    ->ArgName("blocks")
    ->Arg(125)
    ->Arg(312'500)
    ->Iterations(1)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);

} // namespace
} // namespace smscope::bench
