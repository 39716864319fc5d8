#include "app/export/figure.h"
#include "app/timeline/paint.h"
#include "tests/bench/measure.h"

#include <QPainter>

#include <benchmark/benchmark.h>

#include <cmath>

namespace smscope::bench {
namespace {

const TimelinePtr& uneven_timeline(std::int64_t blocks) {
    static std::map<std::int64_t, TimelinePtr> timelines;
    TimelinePtr& timeline = timelines[blocks];
    return timeline ? timeline : timeline = make_timeline(uneven_trace(blocks));
}

/// Does what the window does for a frame: lays it out, paints it, and blits it to the screen.
class Screen {
public:
    double plain_ms() {
        return milliseconds_for([&] {
            picture_.fill(Qt::white);
            QPainter(&screen_).drawImage(0, 0, picture_);
        });
    }

    double frame_ms(const Scene& scene) {
        return milliseconds_for([&] {
            const Geometry geometry(scene, picture_.rect().adjusted(10, 2, -18, -8));
            paintFrame(picture_, scene, geometry, cache_);
            QPainter painter(&screen_);
            painter.drawImage(0, 0, picture_);
            paintSelection(painter, scene, geometry);
        });
    }

    void forget() { cache_ = {}; }

private:
    QImage picture_{1920, 1080, QImage::Format_RGB32};
    QImage screen_{1920, 1080, QImage::Format_RGB32};
    PaintCache cache_;
};

struct FrameTimes {
    double worst = 0;
    double worst_zoom = 1;
    double typical = 0;
    double first = 0;
    double plain = 0;
};

/// Zooms in by steps of 2 until the view is 2 µs. A zoom level costs the median of its frames, each of
/// which shows another part of the trace, so that none finds its data in the processor's caches.
FrameTimes zoom_through(std::int64_t blocks, double row_height) {
    constexpr int frames = 15;
    Scene scene{.timeline = uneven_timeline(blocks), .rowHeight = row_height, .minimap = true};
    const TimeWindow whole = scene.window = scene.wholeWindow();
    Screen screen;
    std::vector<double> levels;
    std::vector<double> plain;
    std::vector<double> times;
    for (int i = 0; i < frames; ++i) {
        screen.forget();
        times.push_back(screen.frame_ms(scene));
    }
    const double first = median_of(times);
    for (int zoom = 1; whole.length() / zoom > 2000; zoom *= 2) {
        const double length = whole.length() / zoom;
        times.clear();
        for (int i = 0; i < frames; ++i) {
            const double place = std::fmod(0.618 * i + 0.1, 1.0);
            scene.window = {place * (whole.length() - length), place * (whole.length() - length) + length};
            scene.firstRow = std::floor(place * 120);
            times.push_back(screen.frame_ms(scene));
            plain.push_back(screen.plain_ms());
        }
        levels.push_back(median_of(times));
        if (getenv("TLV")) {
            fmt::print("{:.2f} ", levels.back()); // TMP
        }
    }
    if (getenv("TLV")) {
        fmt::print("\n"); // TMP
    }
    const auto worst = std::ranges::max_element(levels);
    return {*worst, std::ldexp(1.0, static_cast<int>(worst - levels.begin())), median_of(levels), first,
            median_of(plain)};
}

void paint(benchmark::State& state) {
    const double row_height = state.range(1) != 0 ? fitAllRows : 0;
    const FrameTimes small = zoom_through(10'000, row_height);
    for ([[maybe_unused]] auto iteration : state) {
        const FrameTimes times = zoom_through(state.range(0), row_height);
        state.SetIterationTime(times.worst / 1000);
        state.counters = {{"worst_zoom", times.worst_zoom},
                          {"typical_ms", times.typical},
                          {"first_ms", times.first},
                          {"plain_ms", times.plain},
                          {"x_plain", times.worst / times.plain},
                          {"x_10k", times.worst / small.worst}};
    }
}
BENCHMARK(paint)
    ->ArgNames({"blocks", "all_rows"})
    ->ArgsProduct({{10'000, 1'000'000, 10'000'000}, {0, 1}})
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
