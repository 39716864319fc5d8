#include "core/formats/csv/csv_writer.h"
#include "tests/support/error_message.h"
#include "tests/support/recordings.h"

namespace smscope {
namespace {

using test::mentions;

Trace csv_trace(std::string text, const OpenOptions& options = {}) {
    return open_trace_bytes(std::move(text), "probe.csv", options);
}

std::string csv_error(const std::string& text, const OpenOptions& options = {}) {
    return test::error_message([&] { csv_trace(text, options); });
}

std::string as_utf16(std::string_view ascii) {
    std::string bytes = "\xff\xfe";
    for (const char letter : ascii) {
        bytes += {letter, '\0'};
    }
    return bytes;
}

TEST(BlockCsv, FilesAsPeopleSaveThemGiveTheSameBlocks) {
    const std::vector<Block> expected{{0, 1500, 0, 3}, {250, 2000, 1, 7}};
    for (const std::string& text : std::vector<std::string>{
             "launch,block,sm,start_ns,end_ns\nk,0,3,1000,2500\nk,1,7,1250,3000\n",
             "\xef\xbb\xbfSMID,blockIdx,Stop (µs),Start (µs)\r\n7,1,3,1.25\r\n\r\n3,0,2.5,1\r\n",
             "My run of Monday\n\nblock;sm;start_us;end_us\n0;3;1,0;2,5\n;;;\n1;7;1,25;3,0",
             "block\tsm\tstart [\xb5s]\tduration [ms]\n0\t3\t1\t0.0015\n1\t7\t1.25\t0.00175\n",
             "# block sm start_ns end_ns\n0  3  1.0e3  2.5e3\n1  7  1250   3000\n",
             "block,sm,start_ns,end_ns\n0,3,\"1,001,000\",\"1,002,500\"\n1,7,\"1,001,250\",\"1,003,000\"\n",
             "block,sm,start_s,end_s\n0,3,1700000000.000001,1700000000.0000025\n1,7,1700000000.00000125,"
             "1700000000.000003",
             as_utf16("block,sm,start,end\r\n0,3,1 us,2500 ns\r\n1,7,1.25 us,3 us\r\n")}) {
        EXPECT_EQ(csv_trace(text).launches.at(0).blocks, expected) << text;
    }
}

TEST(BlockCsv, AWrongOrAmbiguousFileNamesTheCauseAndTheLine) {
    const std::string header = "block,sm,start_ns,end_ns\n";
    EXPECT_THAT(csv_error(header + "0,0,5,9\n1,0,9,5\n"), mentions("line 3", "ends before it starts"));
    EXPECT_THAT(csv_error(header + "0,0,5,9\n1,0,9\n"), mentions("line 3", "3 cells"));
    EXPECT_THAT(csv_error(header + "0,x,5,9\n"), mentions("line 2", "sm is 'x'"));
    EXPECT_THAT(csv_error(header + "0,0,5,9\n0,1,5,9\n"), mentions("line 3", "on line 2 too"));
    EXPECT_THAT(csv_error(header + "0,0,1.70001E+18,1.70002E+18\n"),
                mentions("line 2", "lost its last digits"));
    EXPECT_THAT(csv_error(header), mentions("no blocks"));
    EXPECT_THAT(csv_error("block,start_ns,end_ns\n0,5,9\n"), mentions("line 1", "no column gives the SM"));
    EXPECT_THAT(csv_error("block,sm,start,stop\n0,0,5,9\n"), mentions("line 2", "--time-unit"));
    EXPECT_THAT(csv_error("block;sm;start_us;end_us\n0;0;1.250;2.500\n"),
                mentions("line 2", "decimals or thousands"));
}

TEST(BlockCsv, NoRowIsDroppedOrMisreadSilently) {
    const std::string rows = "launch,block,sm,start_ns,end_ns\nk,0,0,5,9\nk,1,1,6,9\n";
    EXPECT_THAT(test::sentences(csv_trace(rows + "#REF!,2,1,9,12\n").notes),
                testing::Contains(mentions("1 row", "line 4")));
    EXPECT_THAT(csv_error(rows + "Total,1,1,11,18\n"), mentions("line 4", "total"));
}

TEST(BlockCsv, AFlagSuppliesTheUnit) {
    EXPECT_EQ(time_of(csv_trace("smid,start,stop\n0,5,9\n", {.time_unit = "ms"})).end, 4'000'000);
}

TEST(BlockCsv, PositionsInAGridBecomeIndices) {
    const LaunchTrace launch =
        csv_trace("blockIdx.x,blockIdx.y,sm,start_ns,end_ns\n1,1,0,0,9\n0,0,1,0,9\n1,0,2,0,9\n0,1,3,0,9\n")
            .launches.at(0);
    EXPECT_EQ(launch.grid, (Dim3{2, 2}));
    EXPECT_EQ(launch.blocks.at(3).sm, 0);
}

TEST(BlockCsv, RawClocksAreAlignedPerSmAndFlagged) {
    const Trace trace = test::imported_sample("clocks.csv");
    EXPECT_EQ(trace.unit, TimeUnit::cycles);
    EXPECT_EQ(source_of(trace), Source::estimated);
    EXPECT_THAT(test::sentences(trace.notes), testing::Contains(mentions("SMs do not share")));
    EXPECT_EQ(trace.launches.at(0).blocks,
              (std::vector<Block>{{0, 2000, 0, 0}, {0, 3000, 1, 1}, {2400, 4400, 2, 0}}));
    EXPECT_EQ(time_of(test::imported_sample("clocks.csv", {.clock_mhz = 2000})).end, 2200);
}

TEST(BlockCsv, ClocksWithTheGlobalTimerAreFittedToIt) {
    const Trace trace =
        csv_trace("sm,start_clock,end_clock,start_globaltimer,end_globaltimer,end_globaltimer_clock\n"
                  "0,1000,201000,5000000,5099000,199000\n1,77002000,77402000,5001000,5200000,77400000\n");
    EXPECT_EQ(source_of(trace), Source::measured);
    EXPECT_NEAR(trace.launches.at(0).blocks.at(1).start, 1000, 100);
    EXPECT_NEAR(trace.launches.at(0).blocks.at(1).end, 201'000, 200);
}

TEST(BlockCsv, KnobsSupplyTheNamedLaunchsShape) {
    const Trace trace = test::imported_sample(
        "blocks.csv", {.device = "a100", .knobs = {{"block", "16x16"}, {"smem", "48 KiB"}}, .launch = "sum"});
    EXPECT_EQ(trace.devices.at(0).sm_count, 108);
    EXPECT_FALSE(trace.launches.at(0).shape);
    EXPECT_THAT(test::sentences(trace.notes), testing::Contains(mentions("--block")));
    EXPECT_EQ(trace.launches.at(1).shape.value().smem_bytes, 49152);
}

TEST(BlockCsv, KnobsThatArePartialOrContradictTheBlocksAreNoted) {
    const auto notes_with = [](const std::string& block) {
        return open_trace({"tests/data/h200/blocks/nine_on_five.csv.gz"},
                          {.device = "h200", .knobs = {{"block", block}}})
            .launches.at(0)
            .notes;
    };
    EXPECT_THAT(test::sentences(notes_with("1024")),
                testing::ElementsAre(mentions("hold 2 blocks", "up to 5")));
    EXPECT_THAT(test::sentences(notes_with("128")), testing::ElementsAre(mentions("--regs")));
}

TEST(BlockCsv, ADeviceOrGridTooSmallForTheFileIsRefused) {
    const std::string text = "block,sm,start_ns,end_ns\n0,0,0,9\n1,1,0,9\n";
    EXPECT_THAT(csv_error(text, {.sm_count = 1}), mentions("2 SMs"));
    EXPECT_THAT(csv_error(text, {.knobs = {{"grid", "1"}, {"block", "32"}}}), mentions("block 1", "grid"));
}

TEST(BlockCsv, NamesNeverBecomeFormulas) {
    EXPECT_EQ(csv_text_cell("=1+1"), "'=1+1");
    EXPECT_EQ(csv_text_cell("f<1, \"a\">"), "\"f<1, \"\"a\"\">\"");
    EXPECT_EQ(csv_text_cell("plain"), "plain");
}

} // namespace
} // namespace smscope
