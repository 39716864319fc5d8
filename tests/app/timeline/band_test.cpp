// What a band gets from the picture, shown by adding one.

#include "app/paint/bands/band_list.h"
#include "app/paint/bands/occupancy_band.h"
#include "app/paint/bands/rows_band.h"
#include "tests/app/timeline/sample_scenes.h"

#include <gtest/gtest.h>

namespace smscope::test {
namespace {

/// All of a new band: a magenta bar over each launch's first wave.
class FirstWaveBand final : public Band {
public:
    using Band::Band;

    void place(Stack& stack, const Room& /*room*/) override {
        m_plot = stack.plot(30);
        stack.gap();
    }

    [[nodiscard]] std::vector<TimePlot> timePlots() const override { return {{m_plot}}; }

    void paint(const Painting& painting) const override {
        for (const size_t launch : m_picture.launchesInView()) {
            const TimeRange wave{m_timeline.launches()[launch].time.start,
                                 m_timeline.block_summary(launch).first_end};
            painting.ink.fill(m_picture.scale().stretchOf(wave, m_plot), Qt::magenta);
        }
    }

    [[nodiscard]] Description describe(const Hit& /*hit*/) const override { return {"First wave"}; }

private:
    QRect m_plot;
};

class ANewBand : public testing::Test {
protected:
    ANewBand() {
        scene.window = scene.wholeWindow();
        // Its one line of the list.
        kinds.insert(kinds.end() - 2, {"first-wave", "First wave", makeBand<FirstWaveBand>});
    }

    [[nodiscard]] QImage imageOf(std::span<const BandKind> bands) const {
        const Picture picture(scene, bounds, bands);
        QImage image(bounds.size(), QImage::Format_RGB32);
        PaintCache cache;
        paintFrame(image, picture, cache);
        QPainter painter(&image);
        picture.paintSelection(painter);
        painter.end();
        return image;
    }

    /// In the middle of the new band.
    [[nodiscard]] QPoint pointAt(double time) const {
        const Picture picture(scene, bounds, kinds);
        return {qRound(picture.scale().xOf(time)),
                picture.band<FirstWaveBand>()->timePlots()[0].rect.center().y()};
    }

    const QRect bounds{0, 0, 900, 600};
    Scene scene{.timeline = make_timeline(nineOnFive())};
    std::vector<BandKind> kinds{bandKinds().begin(), bandKinds().end()};
};

TEST_F(ANewBand, GetsItsHeightFromTheOthersInItsPlaceOfTheList) {
    const Picture without(scene, bounds, bandKinds());
    const Picture with(scene, bounds, kinds);
    const QRect plot = with.band<FirstWaveBand>()->timePlots()[0].rect;
    EXPECT_EQ(plot.height(), 30);
    EXPECT_EQ(plot.top(), rowLayoutOf(with).ownPane().plot.bottom() + 1);
    EXPECT_LT(plot.bottom(), with.band<OccupancyBand>()->timePlots()[0].rect.top());
    EXPECT_EQ(with.timePlots().back().rect.bottom(), without.timePlots().back().rect.bottom());
}

TEST_F(ANewBand, IsPaintedAndAnswersThePointer) {
    const QImage image = imageOf(kinds);
    EXPECT_EQ(image.pixelColor(pointAt(10'000)), QColor(Qt::magenta));
    EXPECT_EQ(image.pixelColor(pointAt(130'000)), scene.theme.background);

    const Picture picture(scene, bounds, kinds);
    const Hit hit = picture.hitTest(pointAt(10'000));
    ASSERT_EQ(hit.band, picture.band<FirstWaveBand>());
    EXPECT_NEAR(hit.time.start, 10'000, hit.time.length());
    EXPECT_EQ(hit.band->describe(hit).title, "First wave");
}

TEST_F(ANewBand, GetsTheGridTheSelectedRangeAndTheHighlightedFinding) {
    const double tick = Picture(scene, bounds, kinds).ticks().back().time;
    EXPECT_EQ(imageOf(kinds).pixelColor(pointAt(tick)), scene.theme.grid);
    scene.selection.range = {125'000, 135'000};
    scene.highlighted.emplace().where = {165'000, 175'000};
    const QImage image = imageOf(kinds);
    EXPECT_NE(image.pixelColor(pointAt(130'000)), scene.theme.background);
    EXPECT_NE(image.pixelColor(pointAt(170'000)), scene.theme.background);
}

TEST_F(ANewBand, IsHiddenByItsKey) {
    scene.options.setShown("first-wave", false);
    EXPECT_EQ(imageOf(kinds), imageOf(bandKinds()));
}

TEST(Bands, AnyChoiceOfPanelsFitsThePictureWithoutOverlap) {
    const std::vector<BandKind> panels = panelKinds();
    const QRect bounds(5, 7, 900, 700);
    for (unsigned hidden = 0; hidden < 1U << panels.size(); ++hidden) {
        Scene scene{.timeline = make_timeline(profiledLaunches(4)),
                    .reference = {make_timeline(profiledLaunches(2))}};
        scene.window = scene.wholeWindow();
        for (size_t i = 0; i < panels.size(); ++i) {
            scene.options.setShown(panels[i].key, (hidden >> i & 1) == 0);
        }
        const Picture picture(scene, bounds, bandKinds());
        int lastBottom = 0;
        for (const TimePlot& plot : picture.timePlots()) {
            EXPECT_TRUE(bounds.contains(plot.rect)) << hidden;
            EXPECT_GT(plot.rect.top(), lastBottom) << hidden;
            EXPECT_NE(picture.hitTest(plot.rect.center()).band, nullptr) << hidden;
            lastBottom = plot.rect.bottom();
        }
    }
}

} // namespace
} // namespace smscope::test
