#include "app/paint/moment/chip_picture.h"
#include "app/paint/moment/sm_picture.h"
#include "tests/bench/measure.h"

#include <benchmark/benchmark.h>

#include <cmath>

namespace smscope::bench {
namespace {

/// Draws what playing redraws: the chip, and one SM beside it. The timeline under its cursor is only copied.
class Player {
public:
    explicit Player(std::int64_t blocks) : scene_{.timeline = make_timeline(uneven_trace(blocks))} {
        scene_.window = scene_.wholeWindow();
    }

    /// Each frame is of another part of the trace, so that none finds its data in the caches.
    void play_frame(int number) {
        scene_.cursor = TimeCursor{std::fmod(0.618 * number + 0.1, 1.0) * scene_.window.length(), 5};
        times_.push_back(milliseconds_for([&] {
            image_.fill(scene_.theme.background);
            QPainter painter(&image_);
            const Sheet sheet(painter, scene_, &texts_);
            paintChip(sheet, {0, 0, 1380, 400}, /*marksSm=*/true);
            paintSm(sheet, {1400, 0, 520, 400});
        }));
    }

    [[nodiscard]] double median_ms() const { return median_of(times_); }

private:
    Scene scene_;
    QImage image_{1920, 400, QImage::Format_RGB32};
    ShapedTexts texts_;
    std::vector<double> times_;
};

/// The two traces take turns, so that a change in the machine's speed touches both alike.
void playback(benchmark::State& state) {
    Player small(10'000);
    Player own(state.range(0));
    for ([[maybe_unused]] auto iteration : state) {
        for (int frame = 0; frame < 201; ++frame) {
            small.play_frame(frame);
            own.play_frame(frame);
        }
        state.SetIterationTime(own.median_ms() / 1000);
        state.counters = {{"x_10k", own.median_ms() / small.median_ms()}};
    }
}
BENCHMARK(playback)
    ->ArgName("blocks")
    ->Arg(10'000)
    ->Arg(10'000'000)
    ->Iterations(1)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);

} // namespace
} // namespace smscope::bench
