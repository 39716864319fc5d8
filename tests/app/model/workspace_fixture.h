#pragma once

#include "app/model/workspace.h"
#include "app/support/text.h"
#include "tests/app/test_machine.h"
#include "tests/support/error_message.h"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <QTimer>

namespace smscope::test {

/// Runs the event loop until `done`, and throws if that takes two minutes.
inline void runEventsUntil(const std::function<bool()>& done) {
    const QDeadlineTimer deadline(std::chrono::minutes(2));
    QTimer wake;
    wake.start(20);
    while (!done()) {
        if (deadline.hasExpired()) {
            throw std::runtime_error("What the test waits for did not happen.");
        }
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
}

/// The window's models with no window, on a machine without a GPU.
class Models : public testing::Test, protected TestMachine {
protected:
    void SetUp() override { restart(); }

    void restart(const Opening& opening = {}) {
        quit();
        m_workspace.emplace(Preferences::Memory::remembering);
        QObject::connect(&workspace(), &Workspace::titleChanged,
                         [this](const QString& text) { title = text; });
        QObject::connect(&workspace().notices, &Notices::told,
                         [this](const QString& text) { told = text.toStdString(); });
        workspace().start(opening);
        settle();
    }

    void quit() { m_workspace.reset(); }
    void settle() {
        runEventsUntil([this] { return workspace().idle(); });
    }

    void turn(const QString& key, const QString& value) {
        session().turnKnob(key, value);
        settle();
    }

    void setTarget(const Target& target) {
        session().setTarget(target);
        settle();
    }

    void open(const std::string& path, const OpenOptions& options = {}) {
        documents().open({toQt(path)}, options);
        settle();
    }

    /// Writes a scratch file and opens it.
    void openText(const std::string& name, const std::string& text) {
        write_file(scratch / name, text);
        open(scratch / name);
    }

    /// Nine blocks an SM where five fit, recorded on an H200.
    void openRecording() {
        open("tests/data/h200/blocks/nine_on_five.csv.gz",
             {.device = "h200", .knobs = {{"block", "128"}, {"smem", "44000"}, {"regs", "32"}}});
    }

    std::string saveTrace(const std::string& name) {
        documents().saveTrace(toQt(scratch / name));
        settle();
        return scratch / name;
    }

    /// Presses the notice's button, which must say `text`.
    void press(const std::string& text) {
        ASSERT_EQ(workspace().notices.current().actionText.toStdString(), text) << notice();
        workspace().notices.accept();
        settle();
    }

    Workspace& workspace() { return *m_workspace; }
    Session& session() { return workspace().session; }
    Documents& documents() { return workspace().documents; }
    const WindowSettings& settings() { return workspace().preferences.settings(); }
    const Trace& shown() { return session().picture()->trace(); }
    std::string notice() { return workspace().notices.current().text.toStdString(); }

    QString title;
    std::string told; ///< The last passing message.

private:
    std::optional<Workspace> m_workspace;
};

/// The models with a real agent process, which offers a simulated H200.
class ModelsWithAgent : public Models {
protected:
    void SetUp() override {
        if (!installAgent()) {
            GTEST_SKIP() << "The agent was not built.";
        }
        restart();
    }
};

} // namespace smscope::test
