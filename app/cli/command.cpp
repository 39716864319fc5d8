#include "app/cli/command.h"

#include "app/ui/dialogs/askpass.h"

#include <QApplication>
#include <QFile>
#include <QFontDatabase>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <set>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace smscope {
namespace {

std::atomic<bool> interruptedByUser{false};

/// One line on stderr, redrawn in place and wiped when the work ends.
class ProgressLine {
public:
    ProgressLine() = default;
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine() {
        if (m_shown) {
            std::fputs("\033[K", stderr);
        }
    }

    void show(double fraction, std::string_view stage) {
        const auto now = std::chrono::steady_clock::now();
        if (now >= m_due) {
            m_due = now + std::chrono::milliseconds(100);
            m_shown = true;
            // The cursor goes back to the start, so that whatever is printed next covers the line.
            fmt::print(stderr, "\033[K{}{}\r", stage,
                       fraction < 0 ? "..." : fmt::format(" {:.0f}%", 100 * fraction));
        }
    }

private:
    std::chrono::steady_clock::time_point m_due =
        std::chrono::steady_clock::now() + std::chrono::milliseconds(300);
    bool m_shown = false;
};

/// Sets a variable only for as long as Qt needs it: a recorded program's environment must stay its own.
class ScopedVariable {
public:
    ScopedVariable(const char* name, const QByteArray& value)
        : m_name(name), m_wasSet(qEnvironmentVariableIsSet(name)), m_before(qgetenv(name)) {
        qputenv(name, value);
    }
    ~ScopedVariable() { m_wasSet ? qputenv(m_name, m_before) : qunsetenv(m_name); }
    ScopedVariable(const ScopedVariable&) = delete;
    ScopedVariable& operator=(const ScopedVariable&) = delete;

private:
    const char* m_name;
    bool m_wasSet;
    QByteArray m_before;
};

/// Qt warns of everything that a server lacks and a desktop has. None of it matters here.
void dropDesktopWarnings() {
    qInstallMessageHandler([](QtMsgType type, const QMessageLogContext& context, const QString& message) {
        for (const char* start : {"QStandardPaths: ", "Detected locale ", "This plugin does not support "}) {
            if (message.startsWith(QLatin1String(start))) {
                return;
            }
        }
        fmt::print(stderr, "{}\n", qFormatLogMessage(type, context, message).toStdString());
    });
}

/// The tarball brings a configuration for servers that have none, where fontconfig would complain.
void useBundledFontConfiguration() {
    const QString bundled = QCoreApplication::applicationDirPath() + "/../share/smscope/fonts.conf";
    if (QFile::exists(bundled) && !QFile::exists("/etc/fonts/fonts.conf") &&
        !qEnvironmentVariableIsSet("FONTCONFIG_FILE")) {
        const ScopedVariable file("FONTCONFIG_FILE", QFile::encodeName(bundled));
        QFontDatabase::families();
    }
}

void createApplication() {
    static int argc = 1;
    static char name[] = "smscope";
    static char* argv[] = {name, nullptr};
    if (QCoreApplication::instance() == nullptr) {
        dropDesktopWarnings();
        // runCommandLine() deletes it, before Qt's own statics go.
        new QApplication(argc, argv);
        QCoreApplication::setApplicationName(name);
        QGuiApplication::setDesktopFileName(name);
        useBundledFontConfiguration();
        // Qt adopts the user's locale, whose decimal comma must not reach files.
        std::setlocale(LC_NUMERIC, "C");
    }
}

} // namespace

Progress terminalProgress() {
    // A second Ctrl+C ends the program at once.
    for (const int request : {SIGINT, SIGTERM}) {
        std::signal(request, [](int signal) {
            interruptedByUser = true;
            std::signal(signal, SIG_DFL);
        });
    }
    Progress progress{.is_cancelled = [] { return interruptedByUser.load(); }};
    if (isatty(fileno(stderr)) != 0) {
        progress.on_step = [line = std::make_shared<ProgressLine>()](
                               double fraction, std::string_view stage) { line->show(fraction, stage); };
    }
    return progress;
}

void ensureGui() {
    if (QCoreApplication::instance() == nullptr) {
        const ScopedVariable platform("QT_QPA_PLATFORM", "offscreen");
        // A desktop's theme, such as gtk3, would look for a display.
        const ScopedVariable theme("QT_QPA_PLATFORMTHEME", "");
        createApplication();
    }
}

void ensureDisplay() {
#if defined(Q_OS_UNIX) && !defined(Q_OS_DARWIN)
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
        qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
        fail(ErrorKind::io, "There is no display, so the window cannot open. Export an image instead:\n"
                            "  smscope simulate --grid 1057 -o tail.png    predict, with no GPU\n"
                            "  smscope run --workload gemm -o gemm.png     measure on this machine's GPU\n"
                            "  smscope export FILE -o figure.png           draw a file\n"
                            "In a checkout, write ./run for smscope.");
    }
#endif
    createApplication();
    makeSshAskInDialogs();
}

void printNotes(const Trace& trace) {
    std::set<Note> printed;
    const auto print = [&](const std::string& prefix, const std::vector<Note>& notes) {
        for (const Note& note : notes) {
            if (printed.insert(note).second) {
                fmt::print(stderr, "{}{}\n", prefix, worded(note, Voice::command_line));
            }
        }
    };
    print("Note: ", trace.notes);
    for (const LaunchTrace& launch : trace.launches) {
        print(launch.name.str() + ": ", launch.notes);
    }
}

} // namespace smscope
