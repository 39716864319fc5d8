#include "core/base/note_codes.h"
#include "core/base/text.h"
#include "tests/support/error_message.h"
#include "tests/support/recordings.h"

#include <fmt/core.h>

namespace smscope {
namespace {

using testing::ElementsAre;

/// "block 1 warp 0: load #7 64-384" for each range.
std::vector<std::string> listed_ranges(const LaunchTrace& launch) {
    std::vector<std::string> lines;
    for (const WarpRange& range : launch.inside->ranges) {
        const std::string number =
            range.number == WarpRange::no_number ? "" : fmt::format(" #{}", range.number);
        lines.push_back(fmt::format("block {} warp {}: {}{} {}-{}", range.block, range.warp,
                                    launch.inside->labels.at(range.label).name, number, range.start,
                                    range.end));
    }
    return lines;
}

bool carries_note(const std::vector<Note>& notes, NoteCode code) {
    return std::ranges::count(notes, code, &Note::code) > 0;
}

std::string chrome_trace_of(const std::vector<std::string>& events) {
    return fmt::format(R"({{"displayTimeUnit":"ns","traceEvents":[{}]}})", join(events, ",\n"));
}

std::string proton_event(std::string_view process, int warp, double ts, double dur, int finalization = 160) {
    return fmt::format(
        R"json({{"args":{{"Finalization Time (ns)":{},"Frequency (MHz)":1000.0}},"dur":{},)json"
        R"json("name":"scope","ph":"X","pid":"{}","tid":"warp {} (line 0)","ts":{}}})json",
        finalization, dur, process, warp, ts);
}

std::string region_event(std::string_view name, Ticks ts, Ticks dur, std::string_view args) {
    return fmt::format(R"({{"name":"{}","ph":"X","ts":{},"dur":{},"args":{{{}}}}})", name, ts, dur, args);
}

TEST(ProtonImport, TracksNameTheSmTheBlockAndTheWarp) {
    const Trace trace = test::imported_sample("inside/proton.chrome_trace");
    ASSERT_EQ(trace.launches.size(), 1);
    const LaunchTrace& launch = trace.launches[0];
    EXPECT_EQ(launch.name, "scan_kernel");
    EXPECT_THAT(launch.blocks,
                ElementsAre(Block{0, 4000, 0, 0}, Block{100, 4100, 1, 1}, Block{4200, 8200, 2, 0}));
    EXPECT_EQ(launch.inside->warps.size(), 6);
    EXPECT_EQ(listed_ranges(launch).at(3), "block 1 warp 1: body 100-4100");
    EXPECT_EQ(launch.source, Source::estimated);
    EXPECT_TRUE(carries_note(trace.notes, NoteCode::cycles_drawn_as_ns));
}

TEST(ProtonImport, TheTrueClockShortensBlocksAndLeavesTheirStarts) {
    const Trace trace = test::imported_sample("inside/proton.chrome_trace", {.clock_mhz = 2000});
    const LaunchTrace& launch = trace.launches.at(0);
    EXPECT_THAT(launch.blocks,
                ElementsAre(Block{0, 2000, 0, 0}, Block{100, 2100, 1, 1}, Block{4200, 6200, 2, 0}));
    EXPECT_EQ(listed_ranges(launch).at(3), "block 1 warp 1: body 100-2100");
    EXPECT_EQ(launch.source, Source::measured);
    EXPECT_FALSE(carries_note(trace.notes, NoteCode::cycles_drawn_as_ns));
}

TEST(ProtonImport, TheOldestVersionKnowsNoStartsAndSaysSo) {
    const Trace trace = test::imported_sample("inside/proton_old.chrome_trace");
    EXPECT_EQ(trace.unit, TimeUnit::cycles);
    ASSERT_EQ(trace.launches.size(), 2);
    EXPECT_THAT(trace.launches[0].blocks, ElementsAre(Block{0, 900, 0, 0}, Block{0, 700, 1, 1}));
    EXPECT_TRUE(carries_note(trace.notes, NoteCode::block_starts_not_recorded));

    const Trace timed = test::imported_sample("inside/proton_old.chrome_trace", {.clock_mhz = 2000});
    EXPECT_EQ(timed.launches.at(0).time.length(), 450);
    EXPECT_EQ(timed.launches[0].source, Source::estimated);
}

TEST(ProtonImport, RepeatedLaunchesAreToldApart) {
    const auto block_counts = [](const std::vector<std::string>& events) {
        std::vector<size_t> counts;
        for (const LaunchTrace& launch : open_trace_bytes(chrome_trace_of(events), "p").launches) {
            counts.push_back(launch.blocks.size());
        }
        return counts;
    };
    EXPECT_THAT(block_counts({proton_event("k Core0 CTA0", 0, 0, 1), proton_event("k Core1 CTA1", 0, 0, 1),
                              proton_event("k Core0 CTA0", 0, 9, 1), proton_event("k Core1 CTA1", 0, 9, 1),
                              proton_event("my Core2 k Core1 CTA0", 0, 20, 1)}),
                ElementsAre(2, 2, 1));
    // The second has a larger grid, and opens with a block that the first lacks.
    EXPECT_THAT(block_counts({proton_event("k Core0 CTA0", 0, 0, 1), proton_event("k Core1 CTA1", 0, 0, 1),
                              proton_event("k Core0 CTA2", 0, 9, 1), proton_event("k Core1 CTA0", 0, 9, 1),
                              proton_event("k Core2 CTA1", 0, 9, 1)}),
                ElementsAre(2, 3));
    // One warp's scopes in a row are one block's, unless it finished anew.
    EXPECT_THAT(block_counts({proton_event("k Core0 CTA0", 0, 0, 1), proton_event("k Core0 CTA0", 0, 2, 1),
                              proton_event("k Core0 CTA0", 0, 9, 1, 128)}),
                ElementsAre(1, 1));
}

TEST(IketImport, TablesGiveWarpsRangesAndMarkers) {
    EXPECT_EQ(kind_of_file("tests/data/imports/inside/iket.json"), FileKind::trace);
    const Trace trace = test::imported_sample("inside/iket.json");
    ASSERT_EQ(trace.launches.size(), 2);
    const LaunchTrace& launch = trace.launches[0];
    EXPECT_EQ(launch.name, "scan");
    EXPECT_EQ(launch.grid, (Dim3{1, 2}));
    EXPECT_EQ(launch.shape.value().threads, Dim3{64});
    EXPECT_THAT(launch.blocks, ElementsAre(Block{0, 896, 0, 0}, Block{0, 1024, 1, 2}));
    EXPECT_EQ(launch.inside->warps.at(1), (Warp{0, 96, 0, 1}));
    EXPECT_THAT(listed_ranges(launch),
                ElementsAre("block 1 warp 0: load \"A\" #7 64-384", "block 1 warp 1: ready #41 192-192"));
    EXPECT_TRUE(carries_note(launch.notes, NoteCode::ranges_in_some_blocks));
    EXPECT_EQ(trace.launches[1].name, "in_graph");
    EXPECT_TRUE(carries_note(trace.notes, NoteCode::launches_without_blocks));
    EXPECT_THAT(trace.devices.at(0).gpcs, ElementsAre(ElementsAre(0), ElementsAre(2)));
}

TEST(IketImport, TheOlderLayoutHasNamesAndLocationsInPlace) {
    EXPECT_EQ(kind_of_file("tests/data/imports/inside/iket_inline.json"), FileKind::trace);
    const Trace trace = test::imported_sample("inside/iket_inline.json");
    EXPECT_THAT(trace.launches.at(0).blocks, ElementsAre(Block{0, 416, 0, 1}));
    EXPECT_THAT(listed_ranges(trace.launches[0]),
                ElementsAre("block 0 warp 3: sum 32-352", "block 0 warp 3: half 192-192"));
}

TEST(IketImport, KnobsSupplyWhatItsShapeLacks) {
    const Trace trace = test::imported_sample("inside/iket.json",
                                              {.device = "h100", .knobs = {{"regs", "40"}, {"smem", "48K"}}});
    EXPECT_EQ(trace.launches.at(0).shape, (BlockShape{.threads = {64}, .regs = 40, .smem_bytes = 49152}));
}

TEST(RegionImport, SlicesOfWarpsArePhasesOfOneLaunch) {
    const Trace trace = test::imported_sample("inside/regions.json");
    ASSERT_EQ(trace.launches.size(), 1);
    const LaunchTrace& launch = trace.launches[0];
    EXPECT_THAT(launch.blocks, ElementsAre(Block{0, 9000, 0, 0}, Block{0, 9000, 1, 1}, Block{0, 9000, 2, 2},
                                           Block{0, 9000, 3, 3}));
    EXPECT_EQ(launch.inside->warps.size(), 8);
    EXPECT_EQ(listed_ranges(launch).size(), 24);
    EXPECT_EQ(listed_ranges(launch).at(2), "block 0 warp 0: math 3000-8000");
    EXPECT_TRUE(carries_note(trace.notes, NoteCode::blocks_span_their_ranges));
}

TEST(RegionImport, BlocksWarpsPairsAndMarksMayBeMixed) {
    const Trace trace = open_trace_bytes(
        chrome_trace_of({region_event("gemm", 0, 10, R"("sm":1,"block":0)"),
                         region_event("warp 2", 1, 8, R"("sm":1,"block":0,"warp":2)"),
                         R"({"name":"load","ph":"B","ts":2,"args":{"sm":1,"block":0,"warp":2,"tile":5}})",
                         R"({"name":"seen","ph":"i","ts":3,"args":{"sm":1,"block":0,"warp":2}})",
                         R"({"ph":"E","ts":4})"}),
        "mixed");
    ASSERT_EQ(trace.launches.size(), 1);
    EXPECT_EQ(trace.launches[0].name, "gemm");
    EXPECT_THAT(trace.launches[0].inside->warps, ElementsAre(Warp{1000, 9000, 0, 2}));
    EXPECT_THAT(listed_ranges(trace.launches[0]),
                ElementsAre("block 0 warp 2: load #5 2000-4000", "block 0 warp 2: seen 3000-3000"));
}

TEST(RegionImport, TheTimeUnitCanBeGiven) {
    const auto end_in = [](const std::string& unit) {
        return test::imported_sample("inside/nanoseconds.json", {.time_unit = unit}).launches.at(0).time.end;
    };
    EXPECT_EQ(end_in("ns"), 50'200);
    EXPECT_EQ(end_in(""), 50'200'000);
    EXPECT_EQ(test::imported_sample("inside/nanoseconds.json", {.time_unit = "cycles"}).unit,
              TimeUnit::cycles);
    // What a file says stands.
    for (const char* sample : {"export_v1.json", "kineto.json"}) {
        EXPECT_EQ(time_of(test::imported_sample(sample, {.time_unit = "ns"})),
                  time_of(test::imported_sample(sample)));
    }
}

TEST(RegionImport, StepsOfTheGpusTimerGiveNanosecondsAway) {
    const auto opened = [](Ticks step, const std::string& unit) {
        std::vector<std::string> events;
        for (Ticks i = 1; i <= 10; ++i) {
            events.push_back(region_event("r", i * step, i * step, R"("sm":0,"block":0,"warp":0)"));
        }
        return open_trace_bytes(chrome_trace_of(events), "steps", {.time_unit = unit});
    };
    EXPECT_EQ(time_of(opened(32, "")).length(), 19 * 32);
    EXPECT_TRUE(carries_note(opened(32, "").notes, NoteCode::times_read_as_ns));
    EXPECT_EQ(time_of(opened(32, "us")).length(), 19 * 32'000);
    EXPECT_EQ(time_of(opened(30, "")).length(), 19 * 30'000);
}

TEST(CsvImport, RowsThatNameAWarpAreWarpsOrPhases) {
    const Trace trace = open_trace_bytes("block,warp,sm,start_ns,end_ns,phase\n"
                                         "1,0,3,10,50,\n1,1,3,20,90,\n1,1,3,30,40,load\n0,0,2,10,20,\n",
                                         "warps.csv");
    const LaunchTrace& launch = trace.launches.at(0);
    EXPECT_THAT(launch.blocks, ElementsAre(Block{0, 10, 0, 2}, Block{0, 80, 1, 3}));
    EXPECT_EQ(launch.inside->warps.size(), 3);
    EXPECT_THAT(listed_ranges(launch), ElementsAre("block 1 warp 1: load 20-30"));
}

TEST(InsideImport, WrongFilesAreRefusedWithTheCause) {
    const auto iket_with = [](std::string_view old_text, std::string_view new_text) {
        std::string text = read_file("tests/data/imports/inside/iket.json");
        return text.replace(text.find(old_text), old_text.size(), new_text);
    };
    const std::string header = "block,sm,start_ns,end_ns,inside,warp,range_name,range_number\n";
    const std::vector<std::pair<std::string, std::string>> cases{
        {iket_with("\"locIdx\":3", "\"locIdx\":4"), "line 6: there is no entry 4 in locationTable"},
        {iket_with("\"markerNameIdx\":1", "\"markerNameIdx\":2"), "no entry 2 in stringTable"},
        {iket_with("\"gridDimY\":2", "\"gridDimY\":1"), "outside the grid"},
        {iket_with("\"smId\":0,", ""), "needs smId"},
        {iket_with("\"timestamp\":1800000000000042912", "\"other\":1"), "or a timestamp"},
        {R"({"graphLaunches":{},"launches":[]})", "no warp in it"},
        {chrome_trace_of({proton_event("k Core0 CTA0", 0, 5, -1)}), "the range ends before it starts"},
        {chrome_trace_of({proton_event("k Core9000 CTA0", 0, 5, 1)}), "SM 9000 is outside"},
        {chrome_trace_of({region_event("a", 0, 1, R"("sm":0,"block":0,"warp":0)"),
                          region_event("b", 0, 1, R"("sm":1,"block":0,"warp":0)")}),
         "line 2: this block is on SM 1 here, but on SM 0 on line 1"},
        {chrome_trace_of({region_event("a", 0, 1, R"("sm":0,"block":0,"warp":-1)")}), "warp is"},
        {chrome_trace_of({region_event("a", 1800000000000042752, 1, R"("sm":0,"block":0,"warp":0)")}),
         "--time-unit"},
        {header + "0,0,0,5,tile,0,,\n", "must be warp, turn, phase or dependency_wait"},
        {header + "0,0,0,5,warp,,,\n", "warp is empty"},
        {header + "0,0,0,5,warp,1,,\n0,0,0,5,warp,1,,\n", "warp 1 of block 0 is given twice"},
        {header + "0,0,0,5,phase,1,a,1.5\n", "must be a whole number"},
        {"sm,start_ns,end_ns,inside,warp\n0,0,5,warp,0\n", "which block"},
        {"block,sm,start_clock,end_clock,inside,warp\n0,0,0,5,warp,0\n", "times that all SMs share"},
    };
    for (const auto& wrong : cases) {
        EXPECT_THAT(test::error_message([&] { open_trace_bytes(wrong.first, "input"); }),
                    test::mentions("input", wrong.second));
    }
}

} // namespace
} // namespace smscope
