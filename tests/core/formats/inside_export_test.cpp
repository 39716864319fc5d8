#include "core/formats/chrome/chrome_writer.h"
#include "core/formats/chrome/warp_tracks.h"
#include "core/formats/csv/csv_writer.h"
#include "tests/support/error_message.h"
#include "tests/support/recordings.h"
#include "tests/support/turn_recordings.h"

namespace smscope {
namespace {

constexpr std::array inside_writers{write_block_csv, write_chrome_trace};

Trace opened_again(decltype(inside_writers)::value_type write, const Trace& trace,
                   const BlockFilter& filter = {}) {
    std::string text;
    write(trace, [&](std::string_view piece) { text += piece; }, {}, filter);
    return open_trace_bytes(text, "export");
}

/// With its labels in the order of their first use, as a reader numbers them.
Inside with_labels_in_order(const Inside& inside) {
    Inside ordered = inside;
    ordered.labels.clear();
    for (WarpRange& range : ordered.ranges) {
        range.label = ordered.label_index(inside.labels.at(range.label));
    }
    return ordered;
}

void expect_inside_round_trips(const Trace& trace) {
    for (const auto write : inside_writers) {
        const Trace back = opened_again(write, trace);
        EXPECT_EQ(back.unit, trace.unit);
        ASSERT_EQ(back.launches.size(), trace.launches.size());
        for (size_t i = 0; i < trace.launches.size(); ++i) {
            EXPECT_TRUE(back.launches[i].blocks == trace.launches[i].blocks);
            EXPECT_EQ(back.launches[i].source, trace.launches[i].source);
            EXPECT_TRUE(with_labels_in_order(*back.launches[i].inside) ==
                        with_labels_in_order(*trace.launches[i].inside));
        }
    }
}

TEST(InsideRoundTrip, EveryKindOfImportKeepsItsWarpsAndRanges) {
    for (const std::string sample : {"proton.chrome_trace", "iket.json", "regions.json", "turns.csv"}) {
        SCOPED_TRACE(sample);
        expect_inside_round_trips(test::imported_sample("inside/" + sample));
    }
    expect_inside_round_trips(test::imported_sample("inside/regions.json", {.time_unit = "cycles"}));
}

TEST(InsideRoundTrip, AwkwardNamesNumbersAndOverlapsSurvive) {
    using enum RangeLabel::Kind;
    Trace trace = test::imported_sample("inside/turns.csv");
    LaunchTrace& launch = trace.launches.at(0);
    launch.clocks = {{0, 18'000}, {0, 8200}};
    launch.inside = Inside{.ranges = {{0, 700, 0, 0, 0, INT64_MAX},
                                      {0, 700, 0, 0, 1, -5},
                                      {300, 900, 0, 0, 2, 0},
                                      {900, 900, 0, 0, 3},
                                      {40, 50, 1, WarpRange::whole_block, 4},
                                      {50, 60, 1, WarpRange::whole_block, 5}},
                           .labels = {{phase, "=cmd|' /C calc'!A0"},
                                      {phase, "a,\"b\"\n µ"},
                                      {phase, "warp"},
                                      {phase},
                                      {turn},
                                      {turn, "turn"}},
                           .dropped_ranges = 9};
    expect_inside_round_trips(trace);
    EXPECT_TRUE(opened_again(write_block_csv, trace).launches.at(0).clocks == launch.clocks);
}

TEST(InsideRoundTrip, AFilterKeepsAllThatIsInsideItsBlocks) {
    const Trace trace = test::turn_recording("attention");
    const Inside& inside = *trace.launches[0].inside;
    const Block& block = trace.launches[0].blocks.at(7);
    for (const auto write : inside_writers) {
        const Trace part = opened_again(write, trace, {.time = TimeRange{1000, 2000}, .sms = {block.sm}});
        EXPECT_EQ(part.launches.at(0).inside->warps.size(), 12);
        EXPECT_EQ(part.launches.at(0).inside->ranges.size(), inside.ranges_of(block.index).size());
    }
}

TEST(InsideExport, SlicesThatCrossGetATrackBesideThoseThatNest) {
    WarpTracks tracks;
    std::vector<size_t> placed;
    for (const TimeRange time :
         {TimeRange{0, 100}, {0, 40}, {20, 60}, {30, 70}, {40, 50}, {60, 120}, {100, 130}}) {
        placed.push_back(tracks.place(time));
    }
    EXPECT_THAT(placed, testing::ElementsAre(0, 0, 1, 2, 0, 1, 0));
}

TEST(InsideExport, EstimatedBlocksCanBeLeftOut) {
    const Trace profile = test::imported_sample("kineto.json");
    const Trace back = opened_again(write_chrome_trace, profile, {.estimated_blocks = false});
    EXPECT_EQ(stored_block_count(back), 0);
    ASSERT_EQ(back.launches.size(), profile.launches.size());
    for (size_t i = 0; i < back.launches.size(); ++i) {
        EXPECT_EQ(back.launches[i].time, profile.launches[i].time);
        EXPECT_EQ(back.launches[i].detail, profile.launches[i].detail);
        EXPECT_EQ(back.launches[i].shape, profile.launches[i].shape);
    }
    EXPECT_THAT(
        test::error_message([&] { opened_again(write_block_csv, profile, {.estimated_blocks = false}); }),
        test::mentions("All would be estimated"));
    const Trace measured = test::imported_sample("blocks.csv");
    EXPECT_EQ(stored_block_count(opened_again(write_chrome_trace, measured, {.estimated_blocks = false})),
              stored_block_count(measured));
}

} // namespace
} // namespace smscope
