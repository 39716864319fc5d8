// Runs programs on the fake driver, with the real injected library and rewriter.

#include "core/base/file.h"
#include "gpu/cuda/record/agent_files.h"
#include "gpu/cuda/record/cuda_recording.h"
#include "gpu/cuda/record/recording_way.h"
#include "gpu/record/assemble.h"
#include "gpu/record/program.h"
#include "gpu/record/spool_folder.h"
#include "gpu/system/shared_library.h"
#include "tests/gpu/inject/fake/fake_kernels.h"
#include "tests/support/error_message.h"

namespace smscope::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;

struct Printed {
    std::string results;
    std::string errors;
};

Printed printed_by(std::vector<std::string> command, const std::vector<std::string>& environment = {}) {
    std::map<int, std::string> printed;
    const ProgramEnd end =
        run_on_pipes({.command = std::move(command), .environment = environment},
                     {.on_output = [&](int stream, std::string_view bytes) { printed[stream] += bytes; },
                      .next_input = [] { return std::optional(std::string()); },
                      .wants_stop = [] { return false; }});
    EXPECT_EQ(end.exit_status, 0) << printed[2];
    return {printed[1], printed[2]};
}

class Injected : public testing::Test {
protected:
    /// Checks that the program's results are those of an untraced run. Returns a letter for each kernel that
    /// ran: T for a twin, and o for an original.
    std::string record(const std::string& program) {
        const std::filesystem::path fakes = SMSCOPE_FAKE_DRIVER_FOLDER;
        const std::vector<std::string> command{executable_path().parent_path() / "smscope-fake-cuda-program",
                                               program, fakes / "marked_1.cubin", fakes / "marked_2.cubin"};
        way.library = fakes / "libcuda.so.1";
        const Injection injection = injection_for(way, settings_for(options), {});
        const SpoolFolder folder(injection);
        const Printed recorded = printed_by(command, folder.environment());
        EXPECT_EQ(recorded.results, printed_by(command).results);
        trace = assemble_trace(folder.read(), injection, CudaRecording());
        return recorded.errors;
    }

    /// Of each launch, how many blocks were measured.
    [[nodiscard]] std::vector<size_t> blocks() const {
        std::vector<size_t> counts;
        for (const LaunchTrace& launch : trace.launches) {
            counts.push_back(launch.blocks.size());
        }
        return counts;
    }

    /// The launch has its time, and this reason for having no blocks.
    void expect_untouched(size_t index, const char* reason) const {
        EXPECT_EQ(trace.launches.at(index).detail, BlockDetail::on_demand);
        EXPECT_THAT(sentences(trace.launches.at(index).notes), Contains(mentions(reason)));
    }

    RecordOptions options{.buffer_bytes = 1 << 20};
    RecordingWay way{
        .method = spool::Method::twins, .depth = spool::Depth::blocks, .tested_gpus = {"Fake GPU"}};
    Trace trace;
};

TEST_F(Injected, KernelsOfOneNameEachGetTheirOwnTwin) {
    EXPECT_EQ(record("same-names"), "TTTT");
    EXPECT_THAT(blocks(), ElementsAre(1, 2, 3, 4));
    EXPECT_THAT(trace.notes, testing::IsEmpty());
}

TEST_F(Injected, NoTwinRunsWhereOnlyANameCouldTellModulesApart) {
    EXPECT_EQ(record("unidentified-modules"), "oooo");
    expect_untouched(0, "Several modules");
}

TEST_F(Injected, ATwinEndsWithItsModuleThoughTheHandlesAreUsedAgain) {
    EXPECT_EQ(record("reloaded"), "TTT");
}

TEST_F(Injected, ATwinSeesCurrentConstantsOrDoesNotRun) {
    EXPECT_EQ(record("constants"), "TTTo");
    expect_untouched(3, "__constant__");
}

TEST_F(Injected, ATwinFollowsItsKernelsAttributes) {
    EXPECT_EQ(record("attributes"), "TT");
}

TEST_F(Injected, NoTwinIsLoadedWhileAKernelKeepsRunning) {
    EXPECT_EQ(record("busy"), "ToTT");
    EXPECT_THAT(blocks(), ElementsAre(1, 0, 3, 4));
    expect_untouched(1, "kept running");
}

TEST_F(Injected, TheProgramGetsItsOwnKernelsAnswerWhenTheDriverRefusesATwin) {
    EXPECT_EQ(record("refused"), "o");
    ASSERT_EQ(trace.launches.size(), 1U);
    expect_untouched(0, "refused");
}

TEST_F(Injected, NoTwinRunsOnAGpuThatWasNotTested) {
    way.tested_gpus = {"Fake GPU 2"};
    EXPECT_EQ(record("attributes"), "oo");
    expect_untouched(0, "self-test");
}

TEST_F(Injected, KernelsOutsideTheFiltersRunUntouched) {
    options.skip = 1;
    options.count = 2;
    EXPECT_EQ(record("same-names"), "oTTo");
    EXPECT_THAT(blocks(), ElementsAre(2, 3));
    options = {.kernel = "scaled", .buffer_bytes = 1 << 20};
    EXPECT_EQ(record("same-names"), "oooo");
}

TEST_F(Injected, ASmallBufferLosesOnlyWhatCouldNeverFit) {
    EXPECT_EQ(record("flood"), std::string(50, 'T') + "o");
    const std::vector<size_t> counts = blocks();
    EXPECT_THAT(std::span(counts).first(50), Each(5'000));
    EXPECT_EQ(trace.launches.back().dropped_blocks, 100'000);
    EXPECT_EQ(trace.launches.back().detail, BlockDetail::on_demand);
}

TEST_F(Injected, AGraphRunsTwinsOnlyInsideTheProfilerRangeAndEveryReplayIsKept) {
    options.profiler_range = true;
    EXPECT_EQ(record("graph-in-range"), "ooTTTToo");
    EXPECT_THAT(blocks(), ElementsAre(1, 2, 1, 2));
    EXPECT_LE(trace.launches.at(1).time.start, trace.launches.at(2).time.start);
}

TEST_F(Injected, AGraphsUpdatesActAndAreRecorded) {
    EXPECT_EQ(record("graph-updates"), "TTTTTTTT");
    EXPECT_THAT(blocks(), ElementsAre(1, 2, 300, 2, 4, 5, 4, 6));
}

TEST_F(Injected, TakingTwinsOutOfAGraphNeverUndoesAnUpdate) {
    for (const int count : {2, 4, 6}) {
        options.count = count;
        record("graph-updates");
        EXPECT_EQ(trace.launches.size(), static_cast<size_t>(count));
    }
}

TEST_F(Injected, ANodeWhoseHandleIsGoneIsLeftAlone) {
    options.count = 1;
    EXPECT_EQ(record("destroyed-node"), "TT");
    EXPECT_THAT(blocks(), ElementsAre(1));
}

TEST_F(Injected, ATemplateLooksAsTheProgramLeftItAndPointersIntoItStayGood) {
    EXPECT_EQ(record("kept-parameters"), "TT");
}

TEST_F(Injected, RangesWithPayloadsAreNamedByTheirMessageOrTheirSchema) {
    if (record("payload-ranges").empty()) {
        GTEST_SKIP() << "These NVTX headers have no payload extension.";
    }
    EXPECT_EQ(trace.launches.at(0).tags.outer_ranges, "lib: step 1");
    EXPECT_EQ(trace.launches.at(0).tags.range, "lib: AllReduce");
    EXPECT_EQ(trace.launches.at(1).tags.range, "");
}

class InjectedInside : public Injected {
protected:
    /// Of each launch, how many ranges of this kind it has.
    [[nodiscard]] std::vector<std::int64_t> ranges(RangeLabel::Kind kind) const {
        std::vector<std::int64_t> counts;
        for (const LaunchTrace& launch : trace.launches) {
            const auto kind_of = [&](const WarpRange& range) {
                return launch.inside->labels.at(range.label).kind;
            };
            counts.push_back(std::ranges::count(launch.inside->ranges, kind, kind_of));
        }
        return counts;
    }

    [[nodiscard]] std::vector<size_t> warps() const {
        std::vector<size_t> counts;
        for (const LaunchTrace& launch : trace.launches) {
            counts.push_back(launch.inside->warps.size());
        }
        return counts;
    }
};

TEST_F(InjectedInside, AtTheDepthOfBlocksOnlyPhasesAreKept) {
    EXPECT_EQ(record("inside"), "TTTT");
    EXPECT_THAT(warps(), Each(0));
    EXPECT_THAT(ranges(RangeLabel::Kind::turn), Each(0));
    ASSERT_THAT(ranges(RangeLabel::Kind::phase), ElementsAre(0, 0, 0, 4));
    const LaunchTrace& phased = trace.launches[3];
    const Ticks start = phased.time.start + fake::phase_ns;
    EXPECT_EQ(phased.inside->ranges.back(), (WarpRange{start, start + fake::phase_ns, 1, 1, 0, 1}));
    EXPECT_EQ(phased.inside->labels.at(0).name, "work");
    EXPECT_THAT(trace.notes, testing::IsEmpty());
}

TEST_F(InjectedInside, ABlockLastsFromItsFirstWarpsStartToItsLastWarpsEnd) {
    way.depth = spool::Depth::warps;
    EXPECT_EQ(record("inside"), "TTTT");
    EXPECT_THAT(warps(), Each(4));
    EXPECT_THAT(ranges(RangeLabel::Kind::turn), Each(0));
    EXPECT_THAT(ranges(RangeLabel::Kind::phase), ElementsAre(0, 0, 0, 4));
    const LaunchTrace& launch = trace.launches.at(1);
    const Block block = launch.blocks.at(1);
    EXPECT_THAT(launch.inside->warps_of(1),
                ElementsAre(Warp{block.start, block.start + fake::warp_ns, 1, 0},
                            Warp{block.start + fake::warp_stagger_ns, block.end, 1, 1}));
}

TEST_F(InjectedInside, TurnsAreNamedByTheirLineAndAWaitIsNoTurn) {
    way.depth = spool::Depth::loops;
    EXPECT_EQ(record("inside"), "TTTT");
    EXPECT_THAT(warps(), Each(4));
    ASSERT_THAT(ranges(RangeLabel::Kind::turn), ElementsAre(0, 2 * (3 + 4), 0, 0));
    ASSERT_THAT(ranges(RangeLabel::Kind::dependency_wait), ElementsAre(0, 0, 4, 0));
    EXPECT_THAT(ranges(RangeLabel::Kind::phase), ElementsAre(0, 0, 0, 4));

    const std::string source = read_file("tests/gpu/inject/fake/kernels.cu");
    const auto line = 1 + std::ranges::count(source.substr(0, source.find("look for this line")), '\n');
    EXPECT_EQ(trace.launches[1].inside->labels.at(0).name, fmt::format("kernels.cu:{}", line));
    const WarpRange wait = trace.launches[2].inside->ranges.front();
    EXPECT_EQ(wait.end - wait.start, fake::wait_ns);
}

TEST_F(InjectedInside, EachReplayOfEachNodeHasItsOwnTurnsAndPhases) {
    way.depth = spool::Depth::loops;
    options.buffer_bytes = 4 << 20;
    EXPECT_EQ(record("inside-graphs"), "TTTTTTTT");
    EXPECT_THAT(ranges(RangeLabel::Kind::turn), ElementsAre(6, 14, 6, 14, 0, 0, 0, 0));
    EXPECT_THAT(ranges(RangeLabel::Kind::phase), ElementsAre(0, 0, 0, 0, 2, 4, 2, 4));
}

TEST_F(InjectedInside, ALaunchTooLargeForTheBufferKeepsFewerTurnsThenOnlyWarpsThenOnlyBlocks) {
    way.depth = spool::Depth::loops;
    EXPECT_EQ(record("growing-loops"), "TTTTT");
    EXPECT_THAT(blocks(), ElementsAre(16, 64, 3'000, 10'000, 16));
    EXPECT_THAT(warps(), ElementsAre(32, 128, 6'000, 0, 32));

    // Blocks 55 to 63 make 58 to 66 turns, and keep those that end within 58 stamps.
    constexpr int lost_turns = 2 * (1 + 9) * 9 / 2;
    EXPECT_EQ(trace.launches.at(1).inside->dropped_ranges, lost_turns);
    EXPECT_THAT(ranges(RangeLabel::Kind::turn),
                ElementsAre(16 * (3 + 18), 64 * (3 + 66) - lost_turns, 0, 0, 16 * (3 + 18)));
    EXPECT_THAT(sentences(trace.launches[1].notes), ElementsAre(mentions("58 stamps", "90 turns")));
    EXPECT_THAT(sentences(trace.launches[2].notes), ElementsAre(mentions("only its blocks and warps")));
    EXPECT_THAT(sentences(trace.launches[3].notes), ElementsAre(mentions("only its blocks.")));
    EXPECT_THAT(sentences(trace.notes), ElementsAre(mentions("missing from 3 of the launches")));
}

TEST_F(InjectedInside, RoomForTurnsCountsAgainstTheLimitOnBlocks) {
    way.depth = spool::Depth::loops;
    options.max_blocks = 16 * 2 * 2048 / 64;
    EXPECT_EQ(record("growing-loops"), "Toooo");
    options.max_blocks = (1 + 2) * 2 * 2048 / 64;
    options.kernel = "looping";
    options.buffer_bytes = 4 << 20;
    EXPECT_EQ(record("inside-graphs"), "TToooooo");
}

TEST(InjectedLibrary, ExportsOnlyItsEntryPointsAndNeedsOnlyTheCLibrary) {
    std::istringstream exported(
        printed_by({"nm", "--dynamic", "--defined-only", "--format=just-symbols", injected_library()})
            .results);
    for (std::string symbol; exported >> symbol;) {
        EXPECT_THAT(symbol, testing::StartsWith("InitializeInjection"));
    }
    std::istringstream dynamic(printed_by({"readelf", "--dynamic", injected_library()}).results);
    for (std::string line; std::getline(dynamic, line);) {
        if (line.find("(NEEDED)") != std::string::npos) {
            EXPECT_THAT(line, testing::ContainsRegex(R"(\[(lib(c|m|dl|pthread)\.so|ld-linux))"));
        }
    }
}

} // namespace
} // namespace smscope::test
