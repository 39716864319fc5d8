#include "app/paint/bands/band_list.h"
#include "app/paint/figure/figure.h"
#include "app/paint/picture/painting.h"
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
            image_.fill(Qt::white);
            QPainter(&screen_).drawImage(0, 0, image_);
        });
    }

    double frame_ms(const Scene& scene) {
        return milliseconds_for([&] {
            const Picture picture(scene, image_.rect().adjusted(10, 2, -18, -8), bandKinds());
            paintFrame(image_, picture, cache_);
            QPainter painter(&screen_);
            painter.drawImage(0, 0, image_);
            picture.paintSelection(painter);
        });
    }

    void forget() { cache_ = {}; }

private:
    // Half a page apart: at the same place in their pages, some processors copy several times slower,
    // which would flatter the ratio to a plain image.
    static constexpr size_t stride = 1920 * 1080 + 512;
    std::vector<QRgb> pixels_ = std::vector<QRgb>(2 * stride);
    QImage image_{reinterpret_cast<uchar*>(pixels_.data()), 1920, 1080, QImage::Format_RGB32};
    QImage screen_{reinterpret_cast<uchar*>(pixels_.data() + stride), 1920, 1080, QImage::Format_RGB32};
    PaintCache cache_;
};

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
            times_[level].push_back(screen.frame_ms(scene_));
            plain_.push_back(screen.plain_ms());
        }
    }

    /// The median frame of the slowest level.
    [[nodiscard]] double worst_ms() const { return median_of(std::ranges::max(times_, {}, median_of)); }
    /// A trace's first frame also draws the minimap, which later ones reuse.
    [[nodiscard]] double first_ms() const { return median_of(firsts_); }
    [[nodiscard]] double plain_ms() const { return median_of(plain_); }

private:
    Scene scene_;
    std::vector<std::vector<double>> times_;
    std::vector<double> firsts_;
    std::vector<double> plain_;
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
        const double worst = own.worst_ms();
        state.SetIterationTime(worst / 1000);
        state.counters = {{"first_ms", own.first_ms()},
                          {"plain_ms", own.plain_ms()},
                          {"x_plain", worst / own.plain_ms()},
                          {"x_10k", worst / small.worst_ms()}};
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
