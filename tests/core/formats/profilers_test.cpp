#include "core/formats/input/limits.h"
#include "tests/support/error_message.h"
#include "tests/support/recordings.h"
#include "tests/support/scratch_directory.h"

#include <sqlite3.h>
#include <zlib.h>

namespace smscope {
namespace {

using test::imported_sample;
using test::mentions;

std::string import_error(const std::string& bytes) {
    return test::error_message([&] { open_trace_bytes(bytes, "input"); });
}

std::string sample_with(const std::string& name, std::string_view old_text, std::string_view new_text) {
    std::string text = read_file("tests/data/imports/" + name);
    return text.replace(text.find(old_text), old_text.size(), new_text);
}

void write_nsys_sample(const std::string& path, const std::string& then = "") {
    sqlite3* database = nullptr;
    sqlite3_open(path.c_str(), &database);
    const std::string script = "BEGIN;" + read_file("tests/data/imports/nsys.sql") + then + ";COMMIT;";
    EXPECT_EQ(sqlite3_exec(database, script.c_str(), nullptr, nullptr, nullptr), SQLITE_OK);
    sqlite3_close(database);
}

void write_gzipped(const std::string& path, const std::string& bytes, int times = 1) {
    gzFile file = gzopen(path.c_str(), "wb");
    for (int i = 0; i < times; ++i) {
        gzwrite(file, bytes.data(), static_cast<unsigned>(bytes.size()));
    }
    gzclose(file);
}

TEST(Kineto, KernelsHaveExactTimesShapesAndTags) {
    const Trace trace = imported_sample("kineto.json");
    ASSERT_EQ(trace.launches.size(), 3);
    const LaunchTrace& first = trace.launches[0];
    EXPECT_EQ(trace.devices.at(0).arch.name, "sm_90");
    EXPECT_EQ(first.name, "product<float>");
    EXPECT_EQ(first.time, (TimeRange{0, 100'500}));
    EXPECT_EQ(first.issued, -1001);
    EXPECT_EQ(first.grid, (Dim3{7, 19, 2}));
    EXPECT_EQ(first.shape.value().smem_bytes, 65536);
    EXPECT_EQ(first.source, Source::estimated);
    EXPECT_EQ(first.detail, BlockDetail::on_demand);
    EXPECT_EQ(first.tags.op, "aten::mm");
    EXPECT_EQ(first.tags.input_shapes, "[[64, 512], [512, 128]]");
    EXPECT_EQ(first.tags.range, "forward");
    EXPECT_EQ(trace.launches[1].tags.range, "step");
}

TEST(Kineto, OlderNamesOpen) {
    const Trace trace = imported_sample("kineto_old.json");
    EXPECT_EQ(trace.devices.at(0).sm_count, 80);
    EXPECT_EQ(trace.launches.at(0).stream, 7);
    EXPECT_EQ(trace.launches.at(0).tags.op, "aten::add");
}

TEST(Kineto, AnAmdTraceIsNotTakenForHopper) {
    const Trace trace = imported_sample("kineto_amd.json");
    EXPECT_EQ(trace.devices.at(0).arch.name, "gfx942");
    EXPECT_EQ(trace.launches.at(1).detail, BlockDetail::unrecorded);
    EXPECT_EQ(trace.launches.at(1).time, (TimeRange{100'000, 125'000}));
}

TEST(Kineto, AHugeGridCostsNothingToOpen) {
    const Trace trace =
        open_trace_bytes(sample_with("kineto.json", "[7, 19, 2]", "[2000000000, 60000, 2]"), "input");
    EXPECT_EQ(stored_block_count(trace), 0);
}

TEST(Kineto, CommentsAndTrailingCommasChangeNothing) {
    const std::string text =
        "\xef\xbb\xbf// Monday\r\n" + sample_with("kineto.json", "}}\n ]}", "}}, /* end */\n ],}");
    EXPECT_TRUE(open_trace_bytes(text, "input").launches == imported_sample("kineto.json").launches);
}

TEST(Kineto, AWrongFileNamesTheLine) {
    EXPECT_THAT(import_error(sample_with("kineto.json", "100.5", "-1")),
                mentions("line 9", "ends before it starts"));
    EXPECT_THAT(import_error(sample_with("kineto.json", "[7, 19, 2]", "\"big\"")),
                mentions("line 9", "grid"));
    EXPECT_THAT(import_error(sample_with("kineto.json", "]}}\n ]}", "")), mentions("line 19", "cut short"));
    EXPECT_THAT(import_error(R"({"traceEvents": []})"), mentions("no GPU kernels"));
}

TEST(Kineto, RanksOfOneJobMergeButTheSameFileTwiceDoesNot) {
    const test::ScratchDirectory scratch;
    const std::string sample = "tests/data/imports/kineto.json";
    write_file(scratch / "1.json",
               sample_with("kineto.json", "\"schemaVersion\": 1", R"("distributedInfo": {"rank": 1})"));
    EXPECT_EQ(open_trace({sample, scratch / "1.json"}).devices.size(), 2);
    EXPECT_THAT(test::error_message([&] { open_trace({sample, sample}); }), mentions("not parts of one run"));
}

TEST(Nsys, KernelsOfSeveralGpusOpenFromAFileOrItsGzip) {
    const test::ScratchDirectory scratch;
    write_nsys_sample(scratch / "report");
    write_gzipped(scratch / "packed", read_file(scratch / "report"));
    const Trace trace = open_trace({scratch / "report"});
    ASSERT_EQ(trace.launches.size(), 2);
    const LaunchTrace& first = trace.launches[0];
    EXPECT_EQ(trace.devices.at(1).sm_count, 108);
    EXPECT_EQ(first.shape.value().smem_bytes, 3072);
    EXPECT_EQ(first.shape->smem_config, 32768);
    EXPECT_EQ(first.tags.range, "frame");
    EXPECT_EQ(first.tags.op, "aten::blur");
    EXPECT_EQ(first.tags.input_shapes, "[[480, 320]]");
    EXPECT_EQ(trace.launches[1].time, (TimeRange{10'000, 25'000}));
    EXPECT_EQ(trace.launches[1].device, 1);
    EXPECT_TRUE(open_trace({scratch / "packed"}).launches == trace.launches);
}

TEST(Nsys, WithoutItsDeviceTableItAsksForTheDevice) {
    const test::ScratchDirectory scratch;
    write_nsys_sample(scratch / "cut", "DROP TABLE TARGET_INFO_GPU");
    EXPECT_THAT(test::sentences(open_trace({scratch / "cut"}).notes),
                testing::Contains(mentions("--device")));
    EXPECT_EQ(open_trace({scratch / "cut"}, {.device = "h100"}).devices.at(1).sm_count, 132);
}

TEST(Nsys, AWrongRowIsNamed) {
    const test::ScratchDirectory scratch;
    write_nsys_sample(scratch / "bad", "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET end = 1 WHERE deviceId = 1");
    EXPECT_THAT(import_error(read_file(scratch / "bad")), mentions("row 2", "ends before it starts"));
}

TEST(Rocprof, WavesKeepTheirEngineCuSimdAndCycles) {
    const Trace trace = imported_sample("occupancy.json");
    EXPECT_TRUE(records_are_warps(trace));
    EXPECT_EQ(trace.unit, TimeUnit::cycles);
    EXPECT_THAT(trace.devices.at(0).sm_labels, testing::ElementsAre("SE0 CU3", "SE2 CU5"));
    EXPECT_EQ(trace.launches.at(0).name, "attention");
    EXPECT_EQ(trace.launches.at(0).blocks, (std::vector<Block>{{0, 3000, 0, 0, Simd{0}},
                                                               {10, 3500, 1, 0, Simd{1}},
                                                               {100, 2100, 2, 1, Simd{2}},
                                                               {3020, 6000, 3, 0, Simd{0}}}));
}

TEST(Rocprof, AWaveWithoutItsEndIsKeptAndFlagged) {
    const Trace trace =
        open_trace_bytes(sample_with("occupancy.json", "[4500, 3, 1, 0, 0, 1],", ""), "input");
    EXPECT_EQ(stored_block_count(trace), 4);
    EXPECT_EQ(source_of(trace), Source::estimated);
}

TEST(Examiner, AFolderOfLogsIsOneMeasuredTrace) {
    const Trace trace = imported_sample("examiner");
    ASSERT_EQ(trace.launches.size(), 2);
    EXPECT_EQ(source_of(trace), Source::measured);
    EXPECT_EQ(trace.devices.at(0).sm_count, 4);
    EXPECT_EQ(trace.launches[1].name, "late");
    EXPECT_NE(trace.launches[0].stream, trace.launches[1].stream);
    EXPECT_EQ(trace.launches[1].blocks.at(1), (Block{100'000'000, 150'000'064, 1, 3}));
}

TEST(ChromeBlocks, SlicesWithAnSmAreBlocksAndTheRestAreCounted) {
    const Trace trace = imported_sample("chrome_blocks.json");
    EXPECT_EQ(trace.launches.at(0).name, "scan");
    EXPECT_EQ(trace.launches.at(0).blocks, (std::vector<Block>{{0, 5250, 0, 0}, {500, 8000, 1, 1}}));
    EXPECT_THAT(test::sentences(trace.notes), testing::Contains(mentions("Left out: 1 event")));
}

TEST(Opening, AFileOfAnotherKindSaysWhatToDo) {
    EXPECT_THAT(import_error(""), mentions("empty"));
    EXPECT_THAT(import_error("hello\n"), mentions("no kind", "'hello'"));
    EXPECT_THAT(import_error(R"({"launches": []})"), mentions("smscope simulate"));
    EXPECT_THAT(import_error("ptxas info : Used 9 registers\n"), mentions("occupancy --from"));
    EXPECT_EQ(kind_of_file("tests/data/imports/compiler/hip_gfx90a.txt"), FileKind::compiler_output);
    EXPECT_EQ(kind_of_file("tests/fuzz/seeds/scenario.json"), FileKind::scenario);
    EXPECT_EQ(kind_of_file("tests/data/imports/kineto.json"), FileKind::trace);
}

TEST(Opening, InputPastALimitIsRefused) {
    const test::ScratchDirectory scratch;
    EXPECT_THAT(import_error(std::string(100'000, '[')), mentions("nests more than 64"));
    EXPECT_THAT(import_error("sm,start_ns,end_ns\n" + std::string(max_csv_row_bytes + 1, '1')),
                mentions("row is longer"));
    write_gzipped(scratch / "bomb", std::string(1 << 20, ' '), 70);
    EXPECT_THAT(import_error(read_file(scratch / "bomb")), mentions("500 times"));
    EXPECT_THAT(import_error(read_file(scratch / "bomb").substr(0, 99)), mentions("cut short"));
    write_file(scratch / "sparse", "{");
    std::filesystem::resize_file(scratch / "sparse", max_input_bytes + 1);
    EXPECT_THAT(test::error_message([&] { open_trace({scratch / "sparse"}); }),
                mentions("4,000,000,000 bytes"));
}

TEST(Opening, ReportsProgressAndCanBeCancelled) {
    int steps = 0;
    const Progress progress{[&] { return steps == 3; }, [&](double, std::string_view) { ++steps; }};
    EXPECT_EQ(test::error_message([&] { open_trace({"tests/data/imports/kineto.json"}, {}, progress); }),
              "Cancelled.");
}

} // namespace
} // namespace smscope
