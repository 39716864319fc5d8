#include "app/model/built_ins.h"
#include "app/support/text.h"
#include "app/ui/dialogs/record/record_dialog.h"
#include "core/scenario/scenario_file.h"
#include "core/trace/trace_file.h"
#include "tests/app/window/window_fixture.h"

#include <QClipboard>
#include <QComboBox>
#include <QDropEvent>
#include <QListWidget>
#include <QMimeData>

namespace smscope::test {
namespace {

TEST_F(Window, SavesAndReopensATraceWithItsKnobs) {
    play(fmt::format("set grid 500\nsave {0}\npress New scenario\nopen {0}", scratch / "t.smtrace"));
    EXPECT_EQ(shown(), load_trace(scratch / "t.smtrace"));
    EXPECT_EQ(session().scenario().launches.at(0).grid, Dim3{500});
    EXPECT_THAT(window().windowTitle().toStdString(), mentions("t.smtrace"));
}

TEST_F(Window, RemembersRecentFilesAndItsLookBetweenStarts) {
    play(fmt::format("device a100\nsave {}\npress Dark\npress Block durations", scratch / "s.json"));
    restart();
    EXPECT_TRUE(currentTheme().dark);
    EXPECT_EQ(window().settings().view, "durations");
    play("press " + scratch / "s.json" + "\npress Light");
    EXPECT_EQ(shown().devices.at(0).id, "a100");
    EXPECT_FALSE(currentTheme().dark);
}

TEST_F(Window, OpensADroppedFile) {
    write_file(scratch / "s.json", R"({"device": "toy", "launches": [{"grid": 9}]})");
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(toQt(scratch / "s.json"))});
    QDragEnterEvent enter({600, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent drop({600, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QCoreApplication::sendEvent(&window(), &enter);
    QCoreApplication::sendEvent(&window(), &drop);
    driver().waitUntilIdle();
    EXPECT_EQ(shown().launches.at(0).blocks.size(), 9U);
}

TEST_F(Window, KeepsItsPictureWhenAFileIsBad) {
    write_file(scratch / "s.json", R"({"launches": [{"gird": 9}]})");
    open(scratch / "s.json");
    EXPECT_THAT(notice(), mentions("gird", "grid"));
    open(scratch / "missing.smtrace");
    EXPECT_THAT(notice(), mentions("missing.smtrace"));
    EXPECT_EQ(shown().launches.at(0).blocks.size(), 1188U);
}

TEST_F(Window, StartsWithAPictureAndTheErrorWhenItsFileIsBad) {
    restart({.files = {toQt(scratch / "missing.smtrace")}});
    EXPECT_THAT(notice(), mentions("missing.smtrace"));
    EXPECT_EQ(label("source"), "Simulated");
}

TEST_F(Window, ReportsASaveThatFails) {
    play(fmt::format("save {}\nexpect error t.smtrace", scratch / "no/such/folder/t.smtrace"));
    EXPECT_TRUE(window().settings().recentFiles.isEmpty());
}

TEST_F(Window, FinishesASaveBeforeItCloses) {
    play("set grid 200000");
    window().documents().saveTrace(toQt(scratch / "t.smtrace"));
    close();
    EXPECT_EQ(stored_block_count(load_trace(scratch / "t.smtrace")), 200000);
}

TEST_F(Window, ShowsARecordingAndKeepsItAmongTheRecentFiles) {
    const Trace recorded = open_trace({"tests/data/h200/blocks/two_streams.csv.gz"});
    play("press Record");
    Q_EMIT find<RecordDialog>().recorded(std::make_shared<Trace>(recorded));
    driver().waitUntilIdle();
    EXPECT_EQ(shown(), recorded);
    const std::filesystem::path kept = toPath(window().settings().recentFiles.value(0));
    EXPECT_EQ(stored_block_count(load_trace(kept)), stored_block_count(recorded));
    std::filesystem::remove(kept);
}

TEST_F(Window, ExplainsAMeasuredPeakAboveTheLimit) {
    open(":/recordings/5-mandelbrot.smtrace");
    EXPECT_THAT(label("notes"), mentions("warps that leave early"));
    play("target simulator");
    EXPECT_THAT(label("notes"), testing::Not(mentions("warps that leave early")));
}

TEST_F(Window, OverlaysAMeasurementWithItsPrediction) {
    openRecording();
    play("expect source measured\npress Prediction");
    EXPECT_TRUE(window().view().scene().hasPrediction());
    EXPECT_LT(window().view().scene().reference.error.value(), 0.03);
    EXPECT_THAT(label("prediction"), mentions("misses by"));
}

TEST_F(Window, ReplaysAMeasurementAsAnEstimateAndUndoesToIt) {
    openRecording();
    const Ticks measured = time_of(shown()).length();
    play("set smem 0\nexpect source estimated\nexpect text held fixed\nexpect text needs a GPU");
    EXPECT_LT(time_of(shown()).length(), measured);
    play("device a100\nexpect source estimated");
    EXPECT_EQ(shown().devices.at(0).sm_count, 108);
    play("press Undo\npress Undo\nexpect source measured");
    EXPECT_EQ(time_of(shown()).length(), measured);
}

TEST_F(Window, AsksForWhatAFileLeavesOut) {
    open("tests/data/h200/blocks/nine_on_five.csv.gz");
    EXPECT_FALSE(session().hasKnobs());
    play("press Give the device");
    find<QComboBox>("fileDevice").setCurrentText("NVIDIA H200, 132 SMs");
    QTest::keyClicks(&find<QWidget>("fileKnobs"), "block=128 smem=44000");
    find<QPushButton>("confirm").click();
    driver().waitUntilIdle();
    EXPECT_THAT(label("blocksPerSm"), mentions("5 blocks"));
}

TEST_F(Window, OpensTwoFilesToCompare) {
    play(fmt::format("save {}\nset grid 100\nsave {}", scratch / "a.smtrace", scratch / "b.smtrace"));
    window().documents().compare(toQt(scratch / "b.smtrace"), toQt(scratch / "a.smtrace"));
    driver().waitUntilIdle();
    EXPECT_EQ(window().view().scene().reference.timeline->block_count(), 100U);
    EXPECT_EQ(stored_block_count(shown()), 1188);
}

TEST_F(Window, FillsTheKnobsFromPastedCompilerOutput) {
    QGuiApplication::clipboard()->setText(
        "ptxas info    : Compiling entry function '_Z1av' for 'sm_90'\n"
        "ptxas info    : Used 10 registers, used 0 barriers\n"
        "ptxas info    : Compiling entry function '_Z5tiledPf' for 'sm_80'\n"
        "ptxas info    : Used 72 registers, used 1 barriers, 8192 bytes smem, 360 bytes cmem[0]\n");
    key(Qt::Key_V, Qt::ControlModifier);
    ASSERT_EQ(find<QListWidget>().count(), 2);
    find<QListWidget>().setCurrentRow(1);
    play("press Fill the knobs");
    EXPECT_EQ(shown().devices.at(0).arch.name, "sm_80");
    EXPECT_EQ(shownBlock().regs, 72);
    EXPECT_EQ(shownBlock().smem_bytes, 8192);
}

TEST_F(Window, OpensEveryBuiltInWithoutAGpu) {
    ASSERT_FALSE(builtInExamples().isEmpty() || builtInRecordings().isEmpty());
    for (const BuiltIn& entry : builtInExamples() + builtInRecordings()) {
        SCOPED_TRACE(entry.path.toStdString());
        open(entry.path.toStdString());
        EXPECT_TRUE(notice().empty() || window().noticeBar().notice().tone != Tone::error) << notice();
        EXPECT_TRUE(session().pictureIsCurrent());
        EXPECT_EQ(window().windowTitle(), entry.title + " – smscope");
        EXPECT_EQ(source_of(shown()) == Source::simulated, entry.path.endsWith(".json"));
    }
}

TEST_F(Window, NamesTheLineOfAScriptThatFails) {
    const auto failure = [&](const char* script) {
        std::ostringstream out;
        return error_message([&] { runScript(window(), script, "s.txt", out); });
    };
    EXPECT_THAT(failure("# a comment\n\nturn block 5"), mentions("s.txt, line 3", "not a command"));
    EXPECT_THAT(failure("drag block"), mentions("drag KNOB FROM TO"));
    EXPECT_THAT(failure("set blok 5"), mentions("no knob 'blok'", "block"));
    EXPECT_THAT(failure("expect source measured"), mentions("simulated, not measured"));
    EXPECT_THAT(failure("target gpu"), mentions("agent"));
    EXPECT_THAT(failure("set block 4096"), mentions("at its end", "1,024"));
}

} // namespace
} // namespace smscope::test
