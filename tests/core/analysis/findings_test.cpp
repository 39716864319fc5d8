#include "core/analysis/gpu_use.h"
#include "core/run/simulate/simulate.h"
#include "core/scenario/knobs.h"
#include "core/text/finding_text.h"
#include "tests/support/error_message.h"
#include "tests/support/recordings.h"

namespace smscope {
namespace {

using Kind = FindingKind;
using test::h200_recording;
using test::mentions;

std::optional<WordedFinding> first_of(Kind kind, const Trace& trace) {
    const std::vector<WordedFinding> findings = worded_findings(trace);
    const auto found = std::ranges::find(findings, kind, &Finding::kind);
    return found != findings.end() ? std::optional(*found) : std::nullopt;
}

Trace simulated_from(std::string_view json) {
    return simulate(parse_scenario(json, "test"));
}

double microseconds(std::optional<Ticks> ns) {
    return static_cast<double>(ns.value()) / 1000;
}

Trace after_trying(const WordedFinding& finding, const Trace& trace) {
    Scenario scenario = trace.scenario.value();
    for (const KnobChange& change : finding.offer.value().change) {
        set_knob(scenario, change.launch, change.key, change.value);
    }
    return simulate(scenario);
}

TEST(Findings, EachKindFiresOnTheRecordingsThatHaveItAndOnNoOther) {
    const std::map<std::string, std::vector<Kind>> expected{
        {"one_wave", {}},
        {"two_per_sm_300", {}},
        {"same_stream", {}},
        {"short_blocks", {}},
        {"early_exit", {}},
        {"carveout_shared", {}},
        {"tail", {Kind::tail}},
        {"uneven", {Kind::tail}},
        {"partial_wave", {Kind::small_grid}},
        {"two_streams", {Kind::small_grid}},
        {"nine_on_five", {Kind::tail, Kind::low_occupancy, Kind::near_cliff}},
        {"smem_exclusive", {Kind::tail, Kind::low_occupancy}},
        {"early_exit_regs", {Kind::low_occupancy}},
        {"tiny_blocks", {Kind::block_start_rate}},
        {"priority", {Kind::queued_behind}},
        {"leftover_fits", {Kind::queued_behind, Kind::tail, Kind::low_occupancy}},
        {"carveout_conflict", {Kind::carveout_conflict}},
        {"carveout_default", {Kind::carveout_conflict}},
        {"most_room", {Kind::carveout_conflict}},
        {"cluster2", {Kind::tail}},
        {"cluster4", {Kind::tail, Kind::cluster_gaps}},
        {"cluster16", {Kind::tail, Kind::cluster_gaps}},
    };
    for (const auto& [name, kinds] : expected) {
        std::vector<std::string_view> found;
        std::vector<std::string_view> wanted;
        for (const WordedFinding& finding : worded_findings(h200_recording(name))) {
            found.push_back(to_string(finding.kind));
        }
        for (const Kind kind : kinds) {
            wanted.push_back(to_string(kind));
        }
        EXPECT_THAT(found, testing::UnorderedElementsAreArray(wanted)) << name;
    }
}

TEST(Findings, ATailIsWhatAnEvenSpreadWouldSaveAndRanksFirst) {
    const WordedFinding tail = worded_findings(h200_recording("nine_on_five")).at(0);
    EXPECT_EQ(tail.kind, Kind::tail);
    EXPECT_NEAR(microseconds(tail.lost), 63, 1);
    EXPECT_NEAR(microseconds(tail.where.start), 98, 1);
    EXPECT_THAT(tail.text, mentions("660 of the 1,188 blocks", "207.4 µs"));
}

TEST(Findings, ARecordedMatmulHasATailAndAPersistentAttentionKernelHidesItsSchedule) {
    const WordedFinding tail = worded_findings(open_trace({"tests/data/h200/pytorch_matmul.smtrace"})).at(0);
    EXPECT_EQ(tail.kind, Kind::tail);
    EXPECT_THAT(tail.text, mentions("sm80_xmma_gemm", "264 of the 648 blocks"));
    EXPECT_THAT(worded_findings(open_trace({"tests/data/h200/pytorch_attention.smtrace"})),
                testing::ElementsAre(testing::Field(&Finding::kind, Kind::persistent_kernel)));
}

TEST(Findings, MandelbrotIsImbalancedAndItsChangeHasNoPredictedGain) {
    const WordedFinding imbalance = worded_findings(open_trace({"tests/data/h200/mandelbrot.smtrace"})).at(0);
    EXPECT_EQ(imbalance.kind, Kind::imbalance);
    EXPECT_EQ(imbalance.offer.value().change.at(0).key, "block");
    EXPECT_FALSE(imbalance.offer.value().predicted_gain);
}

TEST(Findings, RoomMadeByWarpsThatLeftEarlyIsNotTakenForCapacity) {

    const Trace trace = open_trace({"tests/data/h200/pointer_chase.smtrace"});
    EXPECT_EQ(gpu_use(trace, {}).launches.at(0).slots, 132 * 8);
}

TEST(Findings, BlocksAloneAreEnoughForATailButOfferNoChange) {
    const auto tail = first_of(Kind::tail, open_trace({"tests/data/h200/blocks/tail.csv.gz"}));
    EXPECT_NEAR(microseconds(tail.value().lost), 50, 1);
    EXPECT_TRUE(tail->offer == std::nullopt);
}

TEST(Findings, TheChangeForATailKeepsTheWorkAndGainsWhatWasPredicted) {
    for (const char* name : {"tail", "nine_on_five", "smem_exclusive"}) {
        const Trace trace = h200_recording(name);
        const WordedFinding tail = first_of(Kind::tail, trace).value();
        const double gain =
            microseconds(time_of(trace).length() - time_of(after_trying(tail, trace)).length());
        EXPECT_TRUE(tail.offer.value().keeps_work);
        EXPECT_NEAR(microseconds(tail.offer.value().predicted_gain), gain, 0.1 * gain) << name;
        EXPECT_GT(gain, microseconds(tail.lost) / 2) << name;
    }
}

TEST(Findings, TheCarveoutChangePredictsWhatTheCuredRecordingGained) {
    const Trace trace = h200_recording("carveout_conflict");
    const WordedFinding conflict = first_of(Kind::carveout_conflict, trace).value();
    const double gained =
        microseconds(time_of(trace).length() - time_of(h200_recording("carveout_shared")).length());
    EXPECT_EQ(conflict.launch, 1);
    EXPECT_NEAR(microseconds(conflict.waited), 240, 2);
    EXPECT_NEAR(microseconds(conflict.lost), gained, 1);
    EXPECT_NEAR(microseconds(conflict.offer.value().predicted_gain), gained, 1);
    EXPECT_TRUE(worded_findings(after_trying(conflict, trace)).empty());
}

TEST(Findings, ALaunchLockedOutOfOnlySomeSmsHasACarveoutConflict) {
    const auto conflict = first_of(Kind::carveout_conflict, simulated_from(R"({"launches": [
        {"grid": 100, "block": 128, "duration_us": 300, "carveout": 0},
        {"grid": 264, "block": 128, "smem": 100000, "duration_us": 80, "stream": 1, "at_us": 20}]})"));
    EXPECT_EQ(conflict.value().sms.size(), 100);
    EXPECT_GT(microseconds(conflict->offer.value().predicted_gain), 50);
}

TEST(Findings, AWaitNamesItsCause) {
    EXPECT_THAT(first_of(Kind::queued_behind, h200_recording("leftover_fits")).value().text,
                mentions("k0 came first"));
    EXPECT_THAT(first_of(Kind::queued_behind, h200_recording("priority")).value().text,
                mentions("never pre-empted"));
    const Trace outranked = simulated_from(
        R"({"launches": [{"grid": 3168, "priority": -1}, {"grid": 132, "stream": 1, "at_us": 10}]})");
    const WordedFinding wait = first_of(Kind::queued_behind, outranked).value();
    EXPECT_THAT(wait.text, mentions("higher priority"));
    EXPECT_LT(after_trying(wait, outranked).launches[1].time.start, outranked.launches[1].time.start);
}

TEST(Findings, ASmallGridHighlightsTheSmsThatItMissed) {
    const WordedFinding small = first_of(Kind::small_grid, h200_recording("partial_wave")).value();
    EXPECT_EQ(small.sms.size(), 92);
    EXPECT_NEAR(microseconds(small.lost), 50.1 * 92 / 132, 0.1);
}

TEST(Findings, SmallGridsThatFillTheGpuTogetherAreHealthy) {
    EXPECT_TRUE(worded_findings(simulated_from(R"({"launches": [{"grid": 66}, {"grid": 66, "stream": 1}]})"))
                    .empty());
}

TEST(Findings, SmallerClustersCloseTheGaps) {
    const Trace trace = h200_recording("cluster16_exclusive");
    const WordedFinding gaps = first_of(Kind::cluster_gaps, trace).value();
    EXPECT_EQ(gaps.sms.size(), 16);
    EXPECT_FALSE(first_of(Kind::cluster_gaps, after_trying(gaps, trace)));
}

TEST(Findings, ACliffGivesTheNearestValueAndPromisesNothing) {
    const WordedFinding smem = first_of(Kind::near_cliff, h200_recording("nine_on_five")).value();
    EXPECT_EQ(smem.offer.value().change.at(0).value, "37888");
    EXPECT_FALSE(smem.lost);
    const auto regs = first_of(
        Kind::near_cliff,
        simulated_from(R"({"device": "gtx280", "launches": [{"grid": 60, "block": 300, "regs": 27}]})"));
    EXPECT_EQ(regs.value().offer.value().change.at(0).value, "25");
}

TEST(Findings, TwoFindingsNeverOfferTheSameChange) {
    const Trace trace =
        simulated_from(R"({"device": "gtx280", "launches": [{"grid": 60, "block": 300, "regs": 27}]})");
    EXPECT_TRUE(first_of(Kind::low_occupancy, trace).value().offer == std::nullopt);
    EXPECT_EQ(first_of(Kind::low_occupancy, h200_recording("nine_on_five"))
                  .value()
                  .offer.value()
                  .change.at(0)
                  .value,
              "22272");
}

TEST(Findings, MoreOccupancyHasNoPredictedGainForARealKernel) {
    const auto low =
        first_of(Kind::low_occupancy,
                 simulated_from(R"({"launches": [{"workload": "gemm", "size": 512, "smem": 100000}]})"));
    EXPECT_EQ(low.value().offer.value().change.at(0).key, "smem");
    EXPECT_FALSE(low->offer.value().predicted_gain);
}

TEST(Findings, AFewLongBlocksAreAnImbalanceAndNotAlsoATail) {
    Trace trace = h200_recording("two_per_sm_300");
    Block& slow = trace.launches[0].blocks[17];
    slow.end = 400'000;
    normalize_times(trace);
    const std::vector<WordedFinding> findings = worded_findings(trace);
    ASSERT_EQ(findings.size(), 1);
    EXPECT_EQ(findings[0].kind, Kind::imbalance);
    EXPECT_THAT(findings[0].sms, testing::ElementsAre(slow.sm));
    EXPECT_THAT(findings[0].text, mentions("block 17"));
}

TEST(Findings, IdleTimeNamesTheCopyOrTheLateLaunch) {
    const WordedFinding copy = first_of(Kind::gpu_idle, test::imported_sample("kineto.json")).value();
    EXPECT_EQ(copy.lost, 359'500);
    EXPECT_THAT(copy.text, mentions("Memcpy HtoD", "4 MiB"));

    const Trace late =
        simulated_from(R"({"launches": [{"grid": 132}, {"name": "slow", "grid": 132, "at_us": 200}]})");
    const WordedFinding idle = first_of(Kind::gpu_idle, late).value();
    EXPECT_THAT(idle.text, mentions("until the host issued slow"));
    EXPECT_TRUE(worded_findings(after_trying(idle, late)).empty());
}

TEST(Findings, IdleTimeLeavesOutWhatMayBeTheRecorders) {
    Trace trace =
        simulated_from(R"({"launches": [{"grid": 132}, {"grid": 132}, {"grid": 132, "at_us": 300}]})");
    const Ticks idle = first_of(Kind::gpu_idle, trace).value().lost.value();

    trace.recorder_cost =
        RecorderCost{.host_ns_per_launch = 800, .gpu_ns_per_launch = 60, .pauses = {{10'000, 30'000}}};
    trace.launches[1].issued = 1;
    const WordedFinding rest = first_of(Kind::gpu_idle, trace).value();
    EXPECT_EQ(rest.lost, idle - 3 * 4'000 - 2 * 300 - 20'000);
    EXPECT_THAT(rest.text, mentions("32.6 µs which may be the recorder's"));

    trace.recorder_cost->pauses = {{100'000, 290'000}};
    EXPECT_FALSE(first_of(Kind::gpu_idle, trace));
}

TEST(Findings, IdleTimeLeavesOutACallInWhichTheRecorderHeldAGraphUp) {
    Trace trace = simulated_from(R"({"launches": [{"grid": 132}, {"grid": 132, "at_us": 300}]})");
    const Ticks issued = trace.launches[0].time.end + 1'000;
    trace.launches[1].issued = issued;
    trace.recorder_cost.emplace();
    EXPECT_TRUE(first_of(Kind::gpu_idle, trace));
    trace.recorder_cost->pauses = {{issued, trace.launches[1].time.start}};
    EXPECT_FALSE(first_of(Kind::gpu_idle, trace));
}

TEST(Findings, RepeatsOfAKernelAreOneFindingWithTheirSum) {
    const WordedFinding small = first_of(Kind::small_grid, test::imported_sample("kineto.json")).value();
    EXPECT_EQ(small.repeats, 2);
    EXPECT_EQ(small.lost, 60'000);
    EXPECT_THAT(small.title, mentions("60 µs"));
}

TEST(Findings, ADistortedLaunchIsFlaggedAndNeverRankedByItsTime) {
    Trace trace = h200_recording("tail");
    Measurements& measured = trace.launches[0].measurements.edit();
    measured = {.probed_ns = 101'000, .unprobed_ns = 100'000};
    EXPECT_FALSE(first_of(Kind::probe_distortion, trace));
    measured = {.probed_ns = 100'000, .unprobed_ns = 25'000, .distorted = true};
    const std::vector<WordedFinding> findings = worded_findings(trace);
    ASSERT_EQ(findings.size(), 1);
    EXPECT_THAT(findings[0].text, mentions("4.00 times"));
    EXPECT_FALSE(findings[0].lost);
}

TEST(Findings, AProbeThatCostsABlockIsReported) {
    Trace trace = h200_recording("early_exit_regs");
    trace.launches[0].measurements.edit().unprobed_blocks_per_sm = 3;
    EXPECT_THAT(first_of(Kind::probe_distortion, trace).value().text, mentions("2 blocks", "has 3"));
}

} // namespace
} // namespace smscope
