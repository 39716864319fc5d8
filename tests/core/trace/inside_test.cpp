#include "core/trace/trace.h"

#include <gmock/gmock.h>

namespace smscope {
namespace {

TEST(Inside, NormalizingMovesWarpsAndRangesWithTheirBlocksAndSortsThem) {
    Trace trace{.launches = {{.blocks = {{100, 200, 0}, {110, 300, 5}}}}};
    trace.launches[0].inside = Inside{.warps = {{120, 300, 5, 1}, {100, 200, 0, 0}, {110, 250, 5, 0}},
                                      .ranges = {{130, 140, 5}, {130, 190, 5}, {100, 150, 0}}};
    trace.recorder_cost = RecorderCost{.pauses = {{40, 90}}};
    normalize_times(trace);
    EXPECT_EQ(trace.recorder_cost->pauses.at(0), (TimeRange{-60, -10}));
    const Inside& inside = *trace.launches[0].inside;
    EXPECT_TRUE(std::ranges::equal(inside.warps_of(5), std::vector<Warp>{{10, 150, 5, 0}, {20, 200, 5, 1}}));
    EXPECT_TRUE(std::ranges::equal(inside.ranges_of(5), std::vector<WarpRange>{{30, 90, 5}, {30, 40, 5}}));
    EXPECT_TRUE(inside.warps_of(3).empty());
}

TEST(Inside, ALabelIsListedOnce) {
    Inside inside;
    EXPECT_EQ(inside.label_index({RangeLabel::Kind::phase, "load"}), 0);
    EXPECT_EQ(inside.label_index({RangeLabel::Kind::turn, "load"}), 1);
    EXPECT_EQ(inside.label_index({RangeLabel::Kind::phase, "load"}), 0);
    EXPECT_EQ(inside.labels.size(), 2U);
}

TEST(LaunchTrace, ACopyHasRarePartsOfItsOwn) {
    LaunchTrace launch;
    launch.measurements.edit().cupti_ns = 5;
    LaunchTrace copy = launch;
    copy.measurements.edit().cupti_ns.reset();
    EXPECT_EQ(launch.measurements->cupti_ns, 5);
    EXPECT_TRUE(copy == LaunchTrace{});
}

TEST(Tags, KnownAndUnknownKeysAreListedTogether) {
    Tags tags;
    tags.set("operator", "aten::mm");
    tags.set("layer", "7");
    EXPECT_EQ(tags.op, "aten::mm");
    EXPECT_EQ(tags.by_key(), (std::map<std::string, std::string>{{"layer", "7"}, {"operator", "aten::mm"}}));
}

} // namespace
} // namespace smscope
