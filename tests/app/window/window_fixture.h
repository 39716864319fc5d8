#pragma once

#include "app/support/text.h"
#include "app/ui/inspector/inspector.h"
#include "app/ui/views/timeline/timeline_view.h"
#include "app/ui/window/main_window.h"
#include "app/ui/window/script.h"
#include "app/ui/window/window_driver.h"
#include "tests/app/test_machine.h"
#include "tests/support/error_message.h"

#include <QApplication>
#include <QLabel>
#include <QPushButton>
#include <QTest>

#include <sstream>

namespace smscope::test {

/// The real window on a machine without a GPU, whatever this machine has.
class Window : public testing::Test, protected TestMachine {
protected:
    void SetUp() override { restart(); }

    void restart(const Opening& opening = {}) {
        close();
        m_window = std::make_unique<MainWindow>(Preferences::Memory::remembering);
        m_driver = std::make_unique<WindowDriver>(*m_window);
        m_window->showNormal();
        m_window->resize(1280, 720);
        m_window->activateWindow();
        m_window->start(opening);
        m_driver->waitUntilIdle();
    }

    void close() {
        m_driver.reset();
        if (m_window) {
            m_window->close();
        }
        m_window.reset();
    }

    /// Fails the test if a line does. Returns what the script printed.
    std::string play(const std::string& script) {
        std::ostringstream out;
        EXPECT_EQ(error_message([&] { runScript(window(), toQt(script), "script", out); }), "");
        return out.str();
    }

    void open(const std::string& path, const OpenOptions& options = {}) {
        workspace().documents.open({toQt(path)}, options);
        driver().waitUntilIdle();
    }

    /// Nine blocks an SM where five fit, recorded on an H200.
    void openRecording() {
        open("tests/data/h200/blocks/nine_on_five.csv.gz",
             {.device = "h200", .knobs = {{"block", "128"}, {"smem", "44000"}, {"regs", "32"}}});
    }

    /// Throws if the window has no such widget.
    template <typename Widget>
    Widget& find(const QString& name = {}) {
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        auto* found = window().findChild<Widget*>(name);
        if (found == nullptr) {
            throw std::logic_error("No widget named " + name.toStdString());
        }
        return *found;
    }

    void key(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
        QTest::keyClick(QApplication::focusWidget(), key, modifiers);
        driver().waitUntilIdle();
    }

    MainWindow& window() { return *m_window; }
    Workspace& workspace() { return m_window->workspace(); }
    WindowDriver& driver() { return *m_driver; }
    Session& session() { return m_window->session(); }
    /// What the timeline widget shows.
    const Trace& shown() { return window().view().scene().timeline->trace(); }
    const BlockShape& shownBlock() { return *shown().launches.at(0).shape; }
    std::string label(const QString& name) { return find<QLabel>(name).text().toStdString(); }
    std::string notice() { return workspace().notices.current().text.toStdString(); }

private:
    std::unique_ptr<MainWindow> m_window;
    std::unique_ptr<WindowDriver> m_driver;
};

/// The window with a real agent process, which offers a simulated GPU.
class WindowWithAgent : public Window {
protected:
    void SetUp() override {
        if (!installAgent()) {
            GTEST_SKIP() << "The agent was not built.";
        }
        restart();
    }
};

} // namespace smscope::test
