#include "core/device/catalogue.h"
#include "core/run/replay.h"
#include "core/run/simulate/simulate.h"
#include "core/run/way_to_run.h"
#include "core/scenario/scenario_file.h"
#include "tests/support/error_message.h"

namespace smscope::test {
namespace {

class WaysToRun : public testing::Test {
protected:
    static Scenario written(const char* json) { return parse_scenario(json, "the test"); }
    static WantedTarget preferred_gpu(const char* kind) {
        return {.target = Target::on_gpu(), .gpu = find_device(kind)};
    }
    static WantedTarget picked(const Target& target) {
        return {.target = target, .picked = true, .gpu = find_device("a100")};
    }

    /// The rules look only at whether it knows its scenario, and at what that ran.
    static std::shared_ptr<const Trace> trace_of(std::optional<Scenario> scenario) {
        return std::make_shared<const Trace>(Trace{.scenario = std::move(scenario)});
    }

    const Scenario anywhere = written("{}");
    const Scenario on_h200 = written(R"({"device": "h200"})");
    const Scenario gemm = written(R"({"device": "h200", "launches": [{"workload": "gemm"}]})");
    const Scenario profile{.launches = {{.name = "attention", .workload = Recorded{}}}};
};

TEST_F(WaysToRun, AScenarioThatNamesNoDeviceGoesToThePreferredTarget) {
    EXPECT_EQ(way_to_run(anywhere, nullptr, preferred_gpu("a100")).target, Target::on_gpu());
    EXPECT_EQ(way_to_run(anywhere, nullptr, {.target = Target::on_gpu("ssh box", 1)}).target,
              Target::on_gpu("ssh box", 1));
    EXPECT_EQ(way_to_run(anywhere, nullptr, {}).target, Target::simulator());
}

TEST_F(WaysToRun, NamingTheDefaultDeviceCountsLikeNamingAnyOther) {
    EXPECT_EQ(way_to_run(on_h200, nullptr, preferred_gpu("h200")).target, Target::on_gpu());
    EXPECT_EQ(way_to_run(on_h200, nullptr, preferred_gpu("a100")).target, Target::simulator());
    EXPECT_EQ(way_to_run(on_h200, nullptr, {.target = Target::on_gpu()}).target, Target::simulator())
        << "Until the GPU is found, its kind is unknown.";
}

TEST_F(WaysToRun, APickedGpuRunsAScenarioOfAnotherDevice) {
    EXPECT_EQ(way_to_run(on_h200, nullptr, picked(Target::on_gpu())).target, Target::on_gpu());
}

TEST_F(WaysToRun, AMeasuredScenarioRunsAgainOnAnyGpu) {
    EXPECT_EQ(way_to_run(gemm, trace_of(gemm), preferred_gpu("a100")).target, Target::on_gpu());
}

TEST_F(WaysToRun, WithoutAGpuOnlyMeasuredSpinIsSimulated) {
    EXPECT_EQ(way_to_run(on_h200, trace_of(on_h200), {}).target, Target::simulator());
    const auto measured = trace_of(gemm);
    const WayToRun way = way_to_run(gemm, measured, {});
    EXPECT_EQ(way.replayed, measured);
    EXPECT_FALSE(way.can_edit_launches());
}

TEST_F(WaysToRun, RecordedLaunchesNeverGoToAGpu) {
    EXPECT_EQ(way_to_run(profile, trace_of({}), preferred_gpu("h200")).target, Target::what_if());
    EXPECT_EQ(way_to_run(profile, nullptr, preferred_gpu("h200")).target, Target::simulator());
    const WayToRun refused = way_to_run(profile, trace_of({}), picked(Target::on_gpu()));
    EXPECT_EQ(refused.target, Target::simulator());
    EXPECT_THAT(refused.refusal.value().what(), mentions("attention", "no code"));
}

TEST_F(WaysToRun, AWhatIfNeedsAMeasurement) {
    EXPECT_TRUE(way_to_run(anywhere, nullptr, picked(Target::what_if())).refusal);
}

TEST_F(WaysToRun, OnlyAGpuExecutesTheUsersCode) {
    const Scenario own{.launches = {{.workload = KernelFile{"k.cu"}}}};
    EXPECT_THAT(way_to_run(own, nullptr, preferred_gpu("h200")).code, testing::ElementsAre("k.cu"));
    EXPECT_THAT(way_to_run(own, nullptr, {}).code, testing::IsEmpty());
}

TEST_F(WaysToRun, AReplayIsAWhatIfAndWhatItReplaysIsNot) {
    const Device device = find_device("toy");
    const Trace first = simulate(default_scenario(), device);
    EXPECT_FALSE(is_what_if(first));
    EXPECT_TRUE(is_what_if(replay(first, default_scenario(), device)));
}

} // namespace
} // namespace smscope::test
