#include "core/formats/block_csv.h"
#include "core/formats/chrome_trace.h"
#include "core/run/simulate/simulate.h"
#include "tests/support/error_message.h"
#include "tests/support/recordings.h"

namespace smscope {
namespace {

using ExportWriter = void (*)(const Trace&, const TextSink&, const Progress&, const BlockFilter&);

std::string exported_text(ExportWriter write, const Trace& trace, const BlockFilter& filter = {}) {
    std::string text;
    write(trace, [&](std::string_view piece) { text += piece; }, {}, filter);
    return text;
}

void expect_round_trips(const Trace& trace) {
    for (const ExportWriter write : {write_block_csv, write_chrome_trace}) {
        const Trace back = open_trace_bytes(exported_text(write, trace), "export");
        EXPECT_EQ(back.unit, trace.unit);
        EXPECT_EQ(records_are_warps(back), records_are_warps(trace));
        EXPECT_EQ(back.devices.at(0).sm_count, trace.devices.at(0).sm_count);
        EXPECT_EQ(back.devices.at(0).arch, trace.devices.at(0).arch);
        ASSERT_EQ(back.launches.size(), trace.launches.size());
        for (size_t i = 0; i < trace.launches.size(); ++i) {
            const LaunchTrace& launch = trace.launches[i];
            std::vector<Block> blocks =
                launch.blocks.empty() ? estimate_layout(trace, launch) : launch.blocks;
            std::ranges::sort(blocks, {}, &Block::index);
            EXPECT_TRUE(back.launches[i].blocks == blocks) << launch.name;
            EXPECT_EQ(back.launches[i].name, launch.name);
            EXPECT_EQ(back.launches[i].source, launch.source);
            EXPECT_EQ(back.launches[i].shape, launch.shape);
            EXPECT_EQ(back.launches[i].stream, launch.stream);
        }
    }
}

TEST(RoundTrip, RecordingsKeepTheirBlocks) {
    expect_round_trips(test::h200_recording("most_room"));
    expect_round_trips(test::h200_recording("clustered02"));
}

TEST(RoundTrip, EveryKindOfImportKeepsItsBlocksAndItsSource) {
    for (const char* sample :
         {"kineto.json", "occupancy.json", "examiner", "clocks.csv", "chrome_blocks.json"}) {
        SCOPED_TRACE(sample);
        expect_round_trips(test::imported_sample(sample));
    }
}

TEST(RoundTrip, AwkwardAndRepeatedNamesSurvive) {
    Scenario scenario{.device = "toy"};
    for (const char* name :
         {"=cmd|' /C calc'!A0", "f<1, \"a\">", "two\nlines", "# 5", " µ ", "'", "12", "12", "a\\b"}) {
        scenario.launches.push_back({.name = name, .grid = Dim3{3}, .jitter_us = 7});
    }
    expect_round_trips(simulate(scenario));
}

TEST(RoundTrip, ExportsOfTheFirstVersionStillOpen) {
    for (const char* sample : {"export_v1.csv", "export_v1.json"}) {
        const Trace trace = test::imported_sample(sample);
        EXPECT_EQ(source_of(trace), Source::simulated);
        EXPECT_EQ(trace.launches.at(0).blocks.size(), 5);
        EXPECT_EQ(trace.launches.at(0).shape.value().threads, Dim3{1024});
    }
}

TEST(BlockExport, AFilterKeepsWholeBlocksAndTheImportSaysThatSomeAreMissing) {
    const Trace trace = test::h200_recording("tail");
    const Trace part =
        open_trace_bytes(exported_text(write_block_csv, trace, {TimeRange{0, 10'000}, {5, 6}}), "part");
    EXPECT_EQ(part.launches.at(0).blocks.size(), 16);
    EXPECT_THAT(test::sentences(part.launches.at(0).notes),
                testing::Contains(test::mentions("16 of the grid's 1,057")));
}

TEST(ChromeTrace, SlicesOnOneTrackNeverOverlap) {
    const Json file =
        parse_json(exported_text(write_chrome_trace, test::h200_recording("two_streams")), "export");
    std::map<std::pair<int, int>, double> ends;
    int blocks = 0;
    for (const Json& event : file["traceEvents"]) {
        if (event["ph"] == "X") {
            double& end = ends[{event["pid"].get<int>(), event["tid"].get<int>()}];
            ASSERT_GE(event["ts"].get<double>(), end - 1e-6);
            end = event["ts"].get<double>() + event["dur"].get<double>();
            blocks += event["cat"] == "block" ? 1 : 0;
        }
    }
    EXPECT_EQ(blocks, 366);
}

} // namespace
} // namespace smscope
