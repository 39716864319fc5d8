#include "core/base/bytes.h"
#include "core/base/file.h"
#include "core/trace/block_columns.h"
#include "core/trace/chunk.h"
#include "core/trace/trace_file.h"
#include "tests/support/error_message.h"
#include "tests/support/sample_trace.h"
#include "tests/support/scratch_directory.h"

#include <gtest/gtest.h>
#include <zlib.h>

namespace smscope {
namespace {

/// The header, then each chunk.
std::vector<std::string> encoded_pieces(const Trace& trace) {
    std::vector<std::string> pieces;
    encode_trace(trace, [&](std::string_view piece) { pieces.emplace_back(piece); });
    return pieces;
}

std::string bytes_of(const std::vector<std::string>& pieces) {
    std::string bytes;
    for (const std::string& piece : pieces) {
        bytes += piece;
    }
    return bytes;
}

std::string header_of_version(std::uint32_t major, std::uint32_t minor) {
    std::string header(trace_magic);
    append_u32(header, major);
    append_u32(header, minor);
    append_u32(header,
               static_cast<std::uint32_t>(crc32(0, reinterpret_cast<const Bytef*>(header.data()), 16)));
    return header;
}

Trace sample_with_blocks(std::uint32_t count) {
    Trace trace = test::sample_trace();
    auto& blocks = trace.launches[1].blocks;
    blocks.clear();
    for (std::uint32_t i = 0; i < count; ++i) {
        blocks.push_back({1000 + i, 2000 + i + i % 7, i, static_cast<std::uint16_t>(i % 4)});
    }
    return trace;
}

/// Whatever opens of broken bytes is a true part of the whole, and says that it is only a part.
void expect_true_part(const std::string& bytes, bool has_metadata, const char* warning) {
    static const Trace whole = test::sample_trace();
    Trace part;
    const std::string refusal = test::error_message([&] { part = decode_trace(bytes, "t.smtrace"); });
    ASSERT_EQ(refusal.empty(), has_metadata) << refusal;
    if (!has_metadata) {
        ASSERT_TRUE(refusal.starts_with("t.smtrace")) << refusal;
        return;
    }
    ASSERT_NE(test::sentences(part.notes).back().find(warning), std::string::npos);
    ASSERT_TRUE(part.devices == whole.devices && (part.spans.empty() || part.spans == whole.spans));
    for (size_t i = 0; i < part.launches.size(); ++i) {
        const LaunchTrace& launch = part.launches[i];
        ASSERT_TRUE(launch == whole.launches[i] || (launch.blocks.empty() && launch.dropped_blocks > 0 &&
                                                    launch.detail == BlockDetail::unrecorded));
    }
}

TEST(TraceFile, EveryFieldSurvivesSavingAndLoading) {
    const test::ScratchDirectory folder;
    for (Trace trace : {test::sample_trace(), sample_with_blocks(70'000), Trace{}}) {
        trace.unit = TimeUnit::cycles;
        save_trace(trace, folder / "t.smtrace");
        EXPECT_TRUE(load_trace(folder / "t.smtrace") == trace);
    }
}

TEST(TraceFile, AVersion1FileStillOpens) {
    EXPECT_TRUE(load_trace("tests/data/versions/trace-1.0.smtrace") == test::sample_trace());
}

TEST(TraceFile, BytesMayArriveOneAtATime) {
    TraceDecoder decoder("a pipe");
    for (const char byte : bytes_of(encoded_pieces(test::sample_trace()))) {
        decoder.feed({&byte, 1});
    }
    EXPECT_TRUE(decoder.finish() == test::sample_trace());
}

TEST(TraceFile, CutAtAnyByteItGivesItsWholeChunksAndAWarning) {
    const auto pieces = encoded_pieces(test::sample_trace());
    const std::string bytes = bytes_of(pieces);
    for (size_t size = 0; size < bytes.size(); ++size) {
        ASSERT_NO_FATAL_FAILURE(
            expect_true_part(bytes.substr(0, size), size >= pieces[0].size() + pieces[1].size(), "cut short"))
            << size;
    }
}

TEST(TraceFile, CutAmongItsBlocksItCountsThoseLost) {
    const Trace whole = sample_with_blocks(70'000);
    auto pieces = encoded_pieces(whole);
    pieces.pop_back();
    pieces.back().pop_back();
    const Trace part = decode_trace(bytes_of(pieces), "t");
    const LaunchTrace& launch = part.launches.at(1);
    EXPECT_EQ(stored_block_count(part), 65536);
    EXPECT_EQ(std::ssize(launch.blocks) + launch.dropped_blocks, 70'000);
    EXPECT_TRUE(std::equal(launch.blocks.begin(), launch.blocks.end(), whole.launches[1].blocks.begin()));
    EXPECT_THAT(test::sentences(part.notes).back(), test::mentions("cut short", "4,467 blocks"));
}

TEST(TraceFile, ABitFlippedInAnyByteIsDetectedAndNeverReadAsData) {
    const auto pieces = encoded_pieces(test::sample_trace());
    const std::string bytes = bytes_of(pieces);
    for (size_t at = 0; at < bytes.size(); ++at) {
        std::string damaged = bytes;
        damaged[at] = static_cast<char>(damaged[at] ^ 1 << at % 8);
        ASSERT_NO_FATAL_FAILURE(
            expect_true_part(damaged, at >= pieces[0].size() + pieces[1].size(), "damaged"))
            << at;
    }
}

TEST(TraceFile, ANewerMajorVersionIsRefusedNamingBoth) {
    EXPECT_THAT(test::error_message([] { decode_trace(header_of_version(2, 3), "t"); }),
                test::mentions("version 2.3", "version 1", "Update smscope"));
}

TEST(TraceFile, ANewerMinorVersionOpensWithoutWhatItAdded) {
    auto pieces = encoded_pieces(test::sample_trace());
    pieces.front() = header_of_version(1, 9) + encode_chunk("NEWS", "anything");
    pieces.back() =
        encode_chunk(spans_tag, R"([{"kind": "novel", "name": "x", "colour": 3}])") + pieces.back();
    Trace expected = test::sample_trace();
    expected.spans.push_back({.name = "x"});
    EXPECT_TRUE(decode_trace(bytes_of(pieces), "t") == expected);
}

TEST(TraceFile, ChunksMayBeAppended) {
    LaunchTrace more{.blocks = {{3000, 4000, 1, 2}}};
    std::string run;
    encode_block_run(run, 1, more, 0, 1);
    const Trace trace = decode_trace(bytes_of(encoded_pieces(test::sample_trace())) +
                                         encode_chunk(blocks_tag, run) + encode_chunk(end_tag, ""),
                                     "t");
    EXPECT_EQ(trace.launches[1].blocks.size(), 2U);
    EXPECT_EQ(trace.notes, test::sample_trace().notes);
}

TEST(TraceFile, ImpossibleContentUnderASoundChecksumIsDamage) {
    const auto run_of = [](size_t launch, Block block) {
        std::string run;
        encode_block_run(run, launch, {.blocks = {block}}, 0, 1);
        return encode_chunk(blocks_tag, run);
    };
    for (const std::string& chunk :
         {run_of(0, {9, 5}), run_of(0, {0, 1, 0, 60000}), run_of(2, {0, 1}), encode_chunk(launches_tag, "[{"),
          encode_chunk(launches_tag, R"([{"device": 5}])"),
          encode_chunk(spans_tag, R"([{"start": "soon"}])")}) {
        auto pieces = encoded_pieces(test::sample_trace());
        pieces.back() = chunk + pieces.back();
        expect_true_part(bytes_of(pieces), true, "damaged");
    }
}

TEST(TraceFile, ACancelledSaveLeavesTheOldFile) {
    const test::ScratchDirectory folder;
    write_file(folder / "t.smtrace", "old");
    int checks = 0;
    const Progress progress{[&] { return ++checks > 3; }};
    EXPECT_EQ(
        test::error_message([&] { save_trace(sample_with_blocks(70'000), folder / "t.smtrace", progress); }),
        "Cancelled.");
    EXPECT_EQ(read_file(folder / "t.smtrace"), "old");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

} // namespace
} // namespace smscope
