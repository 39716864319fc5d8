#include "app/model/preferences.h"
#include "app/support/settings.h"
#include "tests/app/test_machine.h"
#include "tests/support/error_message.h"

namespace smscope::test {
namespace {

using testing::ElementsAre;

class Settings : public testing::Test, protected TestMachine {
protected:
    void copySample(const std::string& sample, const std::string& name) {
        std::filesystem::copy("tests/data/" + sample, config / name);
    }

    void copyVersion1() {
        copySample("window/settings-v1.json", "window.json");
        copySample("export/settings-v1.ini", "export.ini");
        copySample("window/record-v1.ini", "record.ini");
    }

    static WindowSettings stored() { return Preferences(Preferences::Memory::remembering).settings(); }

    static void addRecent(Preferences& window, const QString& path) {
        window.change([&](WindowSettings& settings) { settings.addRecentFile(path); });
    }

    /// The samples of both versions hold the same.
    static void expectTheSamplesValues() {
        EXPECT_EQ(stored(), (WindowSettings{.theme = ThemeChoice::dark,
                                            .knobsWidth = 300,
                                            .summaryWidth = 320,
                                            .viewsHeight = 200,
                                            .showSummary = false,
                                            .showMoreKnobs = true,
                                            .view = "grid",
                                            .timeline = {{"color", "duration"}},
                                            .recentFiles = {"gemm.smtrace", "tail.json"},
                                            .remoteTargets = {"ssh gpu-box"}}));
        const QVariantMap figure = readSettings(SettingsSection::exportDialog);
        EXPECT_EQ(figure["width"].toString(), "85mm");
        EXPECT_FALSE(figure.value("show-title", true).toBool());
        const QVariantMap recording = readSettings(SettingsSection::recordDialog);
        EXPECT_EQ(recording["command"].toString(), "python train.py --sizes 1,2");
        EXPECT_EQ(recording["env"].toString(), "A='x y'");
        EXPECT_TRUE(recording["baseline"].toBool());
    }
};

TEST_F(Settings, ReadsTheThreeFilesOfVersion1) {
    copyVersion1();
    expectTheSamplesValues();
}

TEST_F(Settings, ReadsVersion2) {
    copySample("window/settings-v2.json", "settings.json");
    expectTheSamplesValues();
}

TEST_F(Settings, CarriesVersion1OverWholeAndLeavesItsFilesAlone) {
    copyVersion1();
    for (const auto section :
         {SettingsSection::window, SettingsSection::exportDialog, SettingsSection::recordDialog}) {
        EXPECT_FALSE(writeSettings(section, {{"other", 1}}));
    }
    EXPECT_EQ(read_file(config / "window.json"), read_file("tests/data/window/settings-v1.json"));
    for (const char* name : {"window.json", "export.ini", "record.ini"}) {
        EXPECT_TRUE(std::filesystem::remove(config / name));
    }
    expectTheSamplesValues();
}

TEST_F(Settings, ReadsCommentsTrailingCommasAndAByteOrderMark) {
    write_file(config / "window.json",
               "\xef\xbb\xbf{ // mine\n \"remote_targets\": [\"ssh a\",], \"theme\": \"dark\",}");
    Preferences window(Preferences::Memory::remembering);
    addRecent(window, "a.json");
    EXPECT_EQ(stored().theme, ThemeChoice::dark);
    EXPECT_THAT(stored().remoteTargets, ElementsAre("ssh a"));
}

TEST_F(Settings, NeverWritesOverAFileThatItCannotRead) {
    const std::string broken = R"({"window": {"remote_targets": ["ssh a")";
    write_file(config / "settings.json", broken);
    Preferences window(Preferences::Memory::remembering);
    std::string complaint;
    QObject::connect(&window, &Preferences::notSaved,
                     [&](const QString& why) { complaint = why.toStdString(); });
    addRecent(window, "a.json");
    EXPECT_THAT(complaint, mentions("settings.json", "line 1"));
    EXPECT_EQ(read_file(config / "settings.json"), broken);
    EXPECT_THAT(window.settings().recentFiles, ElementsAre("a.json"));
}

TEST_F(Settings, KeepsWhatOnlyANewerVersionKnows) {
    write_file(
        config / "settings.json",
        R"({"version": 7, "live": 1, "window": {"theme": "sepia", "knobs_width": "wide", "future": 2}})");
    Preferences window(Preferences::Memory::remembering);
    EXPECT_EQ(window.settings(), WindowSettings{});
    addRecent(window, "a.json");
    EXPECT_THAT(read_file(config / "settings.json"),
                mentions(R"("version": 7)", R"("live": 1)", R"("future": 2)", "sepia", "a.json"));
}

TEST_F(Settings, MergesTheChangesOfTwoWindows) {
    Preferences first(Preferences::Memory::remembering);
    Preferences second(Preferences::Memory::remembering);
    first.editRemoteTargets({}, {"ssh a", "ssh b"});
    second.editRemoteTargets({}, {"ssh c"});
    first.editRemoteTargets({"ssh a", "ssh b"}, {"ssh b"});
    addRecent(first, "1.json");
    addRecent(second, "2.json");
    first.change([](WindowSettings& settings) { settings.theme = ThemeChoice::dark; });
    second.change([](WindowSettings& settings) { settings.view = "grid"; });
    EXPECT_THAT(stored().remoteTargets, ElementsAre("ssh b", "ssh c"));
    EXPECT_THAT(stored().recentFiles, ElementsAre("2.json", "1.json"));
    EXPECT_EQ(stored().theme, ThemeChoice::dark);
    EXPECT_EQ(second.settings().theme, ThemeChoice::system) << "An open window keeps its own look.";
}

TEST_F(Settings, AreNeitherReadNorChangedByAForgetfulWindow) {
    copyVersion1();
    Preferences window(Preferences::Memory::forgetful);
    EXPECT_EQ(window.settings(), WindowSettings{});
    addRecent(window, "a.json");
    EXPECT_FALSE(std::filesystem::exists(config / "settings.json"));
}

} // namespace
} // namespace smscope::test
