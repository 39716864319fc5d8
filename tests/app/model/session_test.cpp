#include "app/support/text.h"
#include "core/device/catalogue.h"
#include "core/scenario/scenario_file.h"
#include "tests/app/model/workspace_fixture.h"

namespace smscope::test {
namespace {

TEST_F(Models, StartsWithASimulatedPicture) {
    EXPECT_EQ(session().target(), Target::simulator());
    EXPECT_EQ(stored_block_count(shown()), 1188);
    EXPECT_EQ(notice(), "");
}

TEST_F(Models, UndoesAWholeDragAtOnce) {
    session().turnKnob("grid", "10");
    session().turnKnob("grid", "20", /*continuesDrag=*/true);
    session().undo();
    settle();
    EXPECT_EQ(stored_block_count(shown()), 1188);
    session().redo();
    settle();
    EXPECT_EQ(stored_block_count(shown()), 20);
}

TEST_F(Models, NamesALaunchAfterItsWorkload) {
    turn("workload", "gemm");
    EXPECT_EQ(shown().launches.at(0).name.str(), "gemm");
}

TEST_F(Models, BringsKnobsWithinANewDevicesLimitsAndSaysSo) {
    turn("cluster", "2");
    turn("block", "1024");
    turn("regs", "16");
    session().setDevice("gtx280");
    settle();
    EXPECT_THAT(notice(), mentions("Block size", "512", "Cluster"));
    EXPECT_EQ(shown().devices.at(0).id, "gtx280");
    session().undo();
    settle();
    EXPECT_EQ(shown().launches.at(0).shape->smem_bytes, 44000);
    EXPECT_EQ(shown().launches.at(0).cluster, Dim3{2});
}

TEST_F(Models, RefusesWhatIfWithoutAMeasurement) {
    setTarget(Target::what_if());
    EXPECT_THAT(notice(), mentions("measure something"));
    EXPECT_EQ(session().target(), Target::simulator());
}

TEST_F(Models, ReplaysAMeasurementAsAWhatIfAndUndoesToIt) {
    openRecording();
    const Ticks measured = time_of(shown()).length();
    turn("smem", "0");
    EXPECT_TRUE(is_what_if(shown()));
    EXPECT_LT(time_of(shown()).length(), measured);
    session().undo();
    EXPECT_FALSE(is_what_if(shown()));
    EXPECT_EQ(time_of(shown()).length(), measured);
}

TEST_F(Models, DoesNotPredictAWhatIfEvenFromAFile) {
    openRecording();
    turn("smem", "0");
    open(saveTrace("what-if.smtrace"));
    std::string account;
    QObject::connect(&workspace().counterpart, &Counterpart::predicted,
                     [&](const PredictedPicture& prediction) { account = prediction.account.toStdString(); });
    workspace().counterpart.setPredicts(true);
    settle();
    EXPECT_THAT(account, mentions("already is the model's"));
}

TEST_F(Models, ExplainsAMeasuredPeakAboveTheLimit) {
    const auto notes = [&] { return workspace().analysis.summary().notes.join(' ').toStdString(); };
    open(":/recordings/5-mandelbrot.smtrace");
    EXPECT_THAT(notes(), mentions("warps that leave early"));
    setTarget(Target::simulator());
    EXPECT_THAT(notes(), testing::Not(mentions("warps that leave early")));
}

TEST_F(ModelsWithAgent, MovesToTheGpuOnceItIsFound) {
    EXPECT_EQ(session().target(), Target::on_gpu());
    EXPECT_EQ(shown().devices.at(0).name, "Simulated NVIDIA H200");
}

TEST_F(ModelsWithAgent, KeepsAScenarioThatNamesAnotherDeviceOffTheGpu) {
    openText("same.json", R"({"device": "h200"})");
    EXPECT_EQ(session().target(), Target::on_gpu());
    openText("other.json", R"({"device": "a100"})");
    EXPECT_EQ(session().target(), Target::simulator());
    restart({.scenario = parse_scenario(R"({"device": "a100"})", "the command line")});
    EXPECT_EQ(session().target(), Target::simulator());
    setTarget(Target::on_gpu());
    EXPECT_EQ(shown().devices.at(0).name, "Simulated NVIDIA H200");
}

TEST_F(ModelsWithAgent, RefusesToRunAProfileOnTheGpu) {
    open("tests/data/imports/kineto.json");
    const TimelinePtr profile = session().picture();
    setTarget(Target::on_gpu());
    EXPECT_THAT(notice(), mentions("product", "no code"));
    EXPECT_EQ(session().target(), Target::what_if());
    EXPECT_EQ(session().picture(), profile);
}

TEST_F(ModelsWithAgent, KeepsAProfilesLaunchesOffTheGpuByAnyDetour) {
    open("tests/data/imports/kineto.json");
    setTarget(Target::simulator());
    setTarget(Target::on_gpu());
    EXPECT_THAT(notice(), mentions("no code"));
    documents().saveScenario(toQt(scratch / "s.json"));
    const std::string simulated = saveTrace("t.smtrace");
    for (const std::string& file : {scratch / "s.json", simulated}) {
        open(file);
        EXPECT_EQ(session().target(), Target::simulator());
        EXPECT_TRUE(session().refusalBy(Target::on_gpu()));
    }
}

TEST_F(ModelsWithAgent, LeavesTheGpuWhenUndoBringsBackARecordedLaunch) {
    openRecording();
    setTarget(Target::simulator());
    turn("workload", "spin");
    setTarget(Target::on_gpu());
    ASSERT_EQ(session().target(), Target::on_gpu());
    session().undo();
    settle();
    EXPECT_EQ(session().target(), Target::simulator());
    EXPECT_THAT(notice(), mentions("no code"));
}

TEST_F(ModelsWithAgent, SavesTheGpuAsADevice) {
    documents().saveGpuAsDevice(toQt(scratch / "mine.json"));
    settle();
    EXPECT_EQ(load_device(scratch / "mine.json").sm_count, 132);
}

TEST_F(ModelsWithAgent, OffersToInstallAMissingAgent) {
    const VariableOverride noLocalAgent("SMSCOPE_AGENT", scratch / "none");
    writeProgram("hop", fmt::format("shell=$(command -v \"$1\"); shift\n"
                                    "exec env -i HOME='{0}' PATH='{0}' \"$shell\" \"$@\"",
                                    scratch.path().string()));
    setTarget(Target::on_gpu(scratch / "hop"));
    press("Install the agent");
    EXPECT_THAT(notice(), mentions("no agent of its own"));
}

TEST_F(ModelsWithAgent, AsksBeforeRunningAKernelThatAFileNames) {
    write_file(scratch / "k.cu", "__global__ void k() {}\n");
    openText("s.json", R"({"launches": [{"workload": "k.cu", "grid": 3}]})");
    EXPECT_THAT(notice(), mentions("k.cu", "trust"));
    EXPECT_EQ(stored_block_count(shown()), 1188);
    press("Compile and run");
    EXPECT_EQ(stored_block_count(shown()), 3);

    open(saveTrace("t.smtrace"));
    EXPECT_EQ(notice(), "");
    turn("grid", "4");
    EXPECT_THAT(notice(), mentions("k.cu", "trust"));
    EXPECT_EQ(stored_block_count(shown()), 3);
}

TEST_F(Models, SaysThatAKernelFileNeedsAGpu) {
    openText("k.cu", "");
    EXPECT_THAT(notice(), mentions("k.cu", "needs a GPU"));
}

} // namespace
} // namespace smscope::test
