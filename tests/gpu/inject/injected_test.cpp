// Runs programs on the fake driver, with the real injected library and rewriter.

#include "gpu/cuda/record/agent_files.h"
#include "gpu/cuda/record/cuda_recording.h"
#include "gpu/cuda/record/recording_way.h"
#include "gpu/record/assemble.h"
#include "gpu/record/program.h"
#include "gpu/record/spool_folder.h"
#include "gpu/system/shared_library.h"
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
