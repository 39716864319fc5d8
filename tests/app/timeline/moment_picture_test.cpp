#include "app/paint/bands/band_list.h"
#include "app/paint/figure/figure_settings.h"
#include "app/paint/moment/chip_picture.h"
#include "core/run/simulate/simulate.h"
#include "core/scenario/scenario_file.h"
#include "tests/support/error_message.h"
#include "tests/support/recordings.h"

#include <QBuffer>
#include <QImageReader>

namespace smscope::test {
namespace {

Figure insetFigure(const std::string& scenario, InsetKeys insets) {
    Figure figure = figureOf(make_timeline(simulate(parse_scenario(scenario, "test"))));
    for (const BandKind& panel : panelKinds()) {
        figure.scene.options.setShown(panel.key, false);
    }
    figure.insets = std::move(insets);
    return figure;
}

/// How much of the tiles is in the first launch's colour, late in the first wave.
double filledShareOfChip(const std::string& launch) {
    const Scene scene = insetFigure(R"({"device": "hd7970", "launches": [)" + launch + "]}", {}).scene;
    QImage image(900, 500, QImage::Format_RGB32);
    image.fill(scene.theme.background);
    QPainter painter(&image);
    paintChip(Sheet(painter, scene), image.rect(), /*marksSm=*/false);
    double filled = 0;
    double all = 0;
    for (const ChipLayout::Tile& tile : chipLayoutIn(scene, image.rect()).tiles) {
        const QRect rect = tile.rect.toRect();
        for (int y = rect.top(); y <= rect.bottom(); ++y) {
            for (int x = rect.left(); x <= rect.right(); ++x) {
                filled += image.pixelColor(x, y) == scene.theme.seriesColor(0) ? 1 : 0;
                ++all;
            }
        }
    }
    return filled / all;
}

TEST(ChipPicture, FillsItsTilesAsFarAsTheWarpsDo) {
    const double low = filledShareOfChip(R"({"grid": 192, "block": 64, "regs": 24, "smem": 10240})");
    const double high = filledShareOfChip(R"({"grid": 192, "block": 256, "regs": 24, "smem": 10240})");
    // Frames, gaps and labels take the rest of 15% and of 60%.
    EXPECT_GT(high, 0.35);
    EXPECT_LT(high, 0.6);
    EXPECT_NEAR(high / low, 4, 0.6);
}

TEST(ChipPicture, GivesEverySmATileOfItsOwnInsideItsGroup) {
    const std::vector<TimelinePtr> timelines{make_timeline(h200_recording("nine_on_five")),
                                             make_timeline(imported_sample("occupancy.json"))};
    for (const TimelinePtr& timeline : timelines) {
        for (const QRectF area : {QRectF(5, 5, 500, 120), QRectF(0, 0, 300, 700), QRectF(0, 0, 1600, 700)}) {
            const ChipLayout layout = layOutChip({.timeline = timeline}, 0, area);
            ASSERT_EQ(layout.tiles.size(), timeline->rows().size());
            for (const ChipLayout::Tile& tile : layout.tiles) {
                const auto overlaps = [&](const ChipLayout::Tile& other) {
                    return other.rect.intersects(tile.rect);
                };
                EXPECT_TRUE(area.contains(tile.rect));
                EXPECT_EQ(std::ranges::count_if(layout.tiles, overlaps), 1);
                for (const ChipLayout::Group& group : layout.groups) {
                    EXPECT_EQ(group.rect.contains(tile.rect),
                              groupOf(timeline->rows()[tile.row], layout.grouping) == group.number);
                }
            }
        }
    }
}

TEST(Insets, ExportAsTextAtTheGivenMomentAndSm) {
    Figure figure = insetFigure(R"({"launches": [{"grid": 1188, "block": 128, "smem": 44000}]})",
                                {"sm", "chip", "limits", "curve"});
    FigureSettings{.at = "20us", .sms = "9"}.applyTo(figure);
    EXPECT_THAT(figureSvg(figure).toStdString(),
                mentions("SM 9 holds 5 blocks", "660 blocks on 132 of 132 SMs", "528 of 1,188", "1,056 B",
                         "Room for 5 blocks per SM", "31% occupancy"));
    EXPECT_THAT(error_message([&] { FigureSettings{.at = "1s"}.applyTo(figure); }),
                mentions("outside the trace"));
}

TEST(Insets, NameTheLaunchThatIsHeldUpAndRefuseToOverlap) {
    Figure figure = insetFigure(R"({"launches": [
        {"name": "large", "grid": 400, "smem": 100000, "duration_us": 150, "carveout": 100},
        {"name": "small", "grid": 132, "stream": 1, "at_us": 60, "carveout": 100}]})",
                                {"sm"});
    EXPECT_THAT(figureSvg(figure).toStdString(),
                mentions("large lacks shared memory, and small waits behind it"));
    figure.insets = {"sm", "chip", "limits", "curve"};
    figure.size = {480, 360};
    EXPECT_THAT(error_message([&] { figureSvg(figure); }), mentions("do not fit"));
}

TEST(Insets, PlayAsAGifThatQtReads) {
    Figure figure = insetFigure(R"({"device": "toy", "launches": [{"grid": 22, "block": 512}]})", {});
    figure.size = {240, 180};
    QByteArray bytes = figureGif(figure);
    QBuffer buffer(&bytes);
    QImageReader reader(&buffer, "gif");
    EXPECT_GT(reader.imageCount(), 50);
    const QImage first = reader.read();
    EXPECT_EQ(first.size(), figure.size);
    EXPECT_EQ(first.pixelColor(0, 0), figure.scene.theme.background);
    EXPECT_NE(reader.read(), first);

    figure.size = {9000, 100};
    EXPECT_THAT(error_message([&] { figureGif(figure); }), mentions("4200"));
}

} // namespace
} // namespace smscope::test
