#include "tests/gpu/record/assembly.h"

namespace smscope::test {
namespace {

using testing::Contains;
using testing::ElementsAre;

class TwinAssembly : public Assembly {
protected:
    Trace assemble_twins() { return assemble({.method = spool::Method::twins}); }

    void run_twin(const spool::Launch& launch, const std::vector<FakeBlock>& blocks, bool had_ended = true) {
        process.writer.write(twinned(launch));
        process.fetch({.claim = launch.claim, .had_ended = had_ended}, process.twin_records(blocks));
    }

    spool::Launch untouched(spool::Launch launch) {
        launch.records = {};
        launch.untouched_because = process.text("It is odd.");
        return launch;
    }

    /// Adds a kernel of one block to plan 1.
    void add_node(spool::Launch launch, spool::GraphPlace place) {
        launch.in_graph = true;
        launch.place = place;
        process.writer.write(spool::GraphNode{.plan = 1, .launch = launch});
    }

    void replay(std::int64_t host_ns, const std::vector<FakeBlock>& blocks, spool::Fetched markers = {}) {
        const std::uint64_t call = process.issue("", 1, host_ns).call;
        process.writer.write(spool::Replay{.plan = 1, .claim = call, .call = call, .stream = 7});
        markers.claim = call;
        process.fetch(markers, process.twin_records(blocks));
    }
};

TEST_F(TwinAssembly, MeasuresBothEndsAndSaysWhatTheLaunchWasAllowed) {
    spool::Launch launch = process.issue("k", 2, 0);
    launch.stream.sms = 16;
    run_twin(launch, {{3'200, 9'600, 4}, {3'232, 6'400, 131}});
    const LaunchTrace made = assemble_twins().launches.at(0);
    EXPECT_THAT(made.blocks, ElementsAre(Block{0, 6'400, 0, 4}, Block{32, 3'200, 1, 131}));
    EXPECT_EQ(made.recorder, Recorder::twin);
    EXPECT_EQ(made.source, Source::measured);
    EXPECT_EQ(made.sms_available, 16);
}

TEST_F(TwinAssembly, BlocksThatNeverStartedAreLostOnAGpuThatCannotCancelThem) {
    run_twin(process.issue("faulty", 3, 0), {{3'200, 9'600}, {}, {}});
    const Trace trace = assemble_twins();
    EXPECT_EQ(trace.launches.at(0).dropped_blocks, 2);
    EXPECT_THAT(sentences(trace.notes), ElementsAre(mentions("Dropped: 2 blocks")));
}

TEST_F(TwinAssembly, ALaunchThatOutlivedItsProcessIsNotCalledMeasured) {
    run_twin(process.issue("persistent", 1, 0), {{3'200, 9'600}}, false);
    const LaunchTrace launch = assemble_twins().launches.at(0);
    EXPECT_EQ(launch.source, Source::estimated);
    EXPECT_THAT(sentences(launch.notes), ElementsAre(mentions("not seen to end")));
}

TEST_F(TwinAssembly, OnBlackwellBlocksThatNeverStartedAreLostOnlyIfTheLaunchHadNotEnded) {
    process.writer.write(spool::Gpu{.ordinal = 0, .sm_count = 148, .architecture = {"sm_100"}},
                         "NVIDIA B200");
    run_twin(process.issue("cancelling", 3, 0), {{3'200, 9'600}, {}, {}});
    run_twin(process.issue("cut_short", 3, 1), {{12'800, 16'000}, {12'800}, {}}, false);
    const Trace trace = assemble_twins();
    EXPECT_EQ(trace.launches.at(0).dropped_blocks, 0);
    EXPECT_THAT(sentences(trace.launches[0].notes), ElementsAre(mentions("2 blocks never started")));
    EXPECT_EQ(trace.launches.at(1).dropped_blocks, 2);
}

TEST_F(TwinAssembly, CountsTheLoopsThatCouldNotBeStamped) {
    spool::Launch launch = twinned(process.issue("k", 1, 0));
    launch.records.sites_left_out = 2;
    process.writer.write(launch);
    process.fetch({.claim = launch.claim}, process.twin_records({{3'200, 9'600}}));
    const Trace trace = assemble_twins();
    EXPECT_THAT(sentences(trace.launches.at(0).notes), ElementsAre(mentions("2 of its loops and waits")));
    EXPECT_THAT(sentences(trace.notes), ElementsAre(mentions("missing from 1 of the launches")));
}

TEST_F(TwinAssembly, ReadsRecordsBehindARunOfZerosThatTheSpoolLeftAsAHole) {
    std::vector<FakeBlock> blocks(10'000);
    blocks.at(5'000) = {3'200, 9'600, 7};
    run_twin(process.issue("sparse", 10'000, 0), blocks);
    EXPECT_THAT(assemble_twins().launches.at(0).blocks, ElementsAre(Block{0, 6'400, 5'000, 7}));
}

TEST_F(TwinAssembly, GivesAKernelWithoutATwinItsTimeAndTheReason) {
    const spool::Launch marked = untouched(process.issue("marked", 5, 0));
    process.writer.write(marked);
    process.fetch({.claim = marked.claim, .start_marker_ns = 3'200, .end_marker_ns = 13'200});
    const spool::Launch dependent = untouched(process.issue("dependent", 5, 1));
    process.writer.write(dependent);
    process.fetch({.claim = dependent.claim, .end_marker_ns = 20'200});
    const Trace trace = assemble_twins();
    EXPECT_EQ(trace.launches.at(0).time, (TimeRange{0, 10'000}));
    EXPECT_EQ(trace.launches.at(1).time, (TimeRange{10'000, 17'000}));
    EXPECT_EQ(trace.launches[0].detail, BlockDetail::on_demand);
    EXPECT_EQ(trace.launches[0].source, Source::estimated);
    EXPECT_THAT(sentences(trace.launches[0].notes), Contains(mentions("untouched", "It is odd.")));
    EXPECT_THAT(sentences(trace.notes), ElementsAre(mentions("2 of the launches ran untouched")));
}

TEST_F(TwinAssembly, AnUntouchedDependentLaunchStartsNoEarlierThanItWasIssued) {
    constexpr Ticks second = 1'000'000'000;
    run_twin(process.issue("long_before", 1, 0), {{3'200, 9'600}});
    const spool::Launch dependent = untouched(process.issue("dependent", 5, second));
    process.writer.write(dependent);
    process.fetch({.claim = dependent.claim, .end_marker_ns = second + 20'000});
    const LaunchTrace launch = assemble_twins().launches.at(1);
    EXPECT_EQ(launch.time.length(), 20'000);
    EXPECT_THAT(sentences(launch.notes), Contains(mentions("its start is a guess")));
}

TEST_F(TwinAssembly, KeepsEveryReplayOnItsBranchesAndLeavesOutNodesThatDidNotRun) {
    add_node(twinned(process.issue("main", 1, 0)), {.branch = 0});
    add_node(twinned(process.issue("side", 1, 0), 16), {.branch = 1});
    replay(100, {{3'200, 6'400}, {3'200, 32'000}});
    replay(200, {{}, {64'000, 96'000}});
    const Trace trace = assemble_twins();
    std::vector<std::tuple<std::string, std::int64_t, Ticks>> seen;
    for (const LaunchTrace& launch : trace.launches) {
        seen.emplace_back(launch.name, launch.stream, launch.time.length());
    }
    EXPECT_THAT(seen, ElementsAre(std::tuple("main", 7, 3'200), std::tuple("side", 8, 28'800),
                                  std::tuple("side", 8, 32'000)));
}

TEST_F(TwinAssembly, BoundsAGraphsUntouchedKernelByItsNeighboursOrNotAtAll) {
    constexpr auto edge = spool::GraphPlace::graph_edge;
    add_node(untouched(process.issue("first", 1, 0)), {.previous = edge, .next = 1});
    add_node(twinned(process.issue("twinned", 1, 0)), {.previous = -1, .next = 1});
    add_node(untouched(process.issue("one_of_two", 1, 0)), {.previous = -1, .next = 1});
    add_node(untouched(process.issue("last", 1, 0)), {.previous = -1, .next = edge});
    replay(100, {{6'400, 9'600}}, {.start_marker_ns = 3'200, .end_marker_ns = 32'000});
    const Trace trace = assemble_twins();
    EXPECT_EQ(trace.launches.at(0).time, (TimeRange{0, 3'200}));
    EXPECT_EQ(trace.launches.at(2).detail, BlockDetail::unrecorded);
    EXPECT_EQ(trace.launches.at(3).detail, BlockDetail::unrecorded);
}

TEST_F(TwinAssembly, StatesTheRecordersCostAndFlagsALaunchThatIsMostlyThat) {
    cost = RecorderCost{.host_ns_per_launch = 900, .gpu_ns_per_launch = 200, .gpu_ns_per_block = 1};
    run_twin(process.issue("short", 4'000, 0), std::vector<FakeBlock>(4'000, {3'200, 12'800}));
    run_twin(process.issue("long", 4'000, 1), std::vector<FakeBlock>(4'000, {32'000, 96'000}));
    for (const spool::Pause pause : {spool::Pause{20'000, 30'000}, {13'200, 21'000}, {100, 200}}) {
        process.writer.write(pause);
    }
    const Trace trace = assemble_twins();
    EXPECT_TRUE(trace.launches.at(0).measurements->distorted);
    EXPECT_FALSE(trace.launches.at(1).measurements->distorted);
    EXPECT_THAT(trace.recorder_cost.value().pauses, ElementsAre(TimeRange{10'000, 26'800}));
    EXPECT_THAT(sentences(trace.notes),
                Contains(mentions("900 ns on the host", "200 ns on the GPU", "1.00 ns")));
}

} // namespace
} // namespace smscope::test
