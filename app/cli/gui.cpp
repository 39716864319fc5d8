#include "app/cli/gui.h"

#include "app/cli/terminal.h"
#include "app/ui/dialogs/askpass.h"

#include <QApplication>
#include <QFile>
#include <QFontDatabase>

#include <clocale>

namespace smscope {
namespace {

/// Sets a variable only for as long as Qt needs it: a recorded program's environment must stay its own.
class ScopedVariable {
public:
    ScopedVariable(const char* name, const QByteArray& value)
        : m_name(name), m_wasSet(qEnvironmentVariableIsSet(name)), m_before(qgetenv(name)) {
        qputenv(name, value);
    }
    ~ScopedVariable() {
        if (m_wasSet) {
            qputenv(m_name, m_before);
        } else {
            qunsetenv(m_name);
        }
    }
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
        printRemark(qFormatLogMessage(type, context, message).toStdString());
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
        // endGui() deletes it.
        new QApplication(argc, argv);
        QCoreApplication::setApplicationName(name);
        QGuiApplication::setDesktopFileName(name);
        useBundledFontConfiguration();
        // Qt adopts the user's locale, whose decimal comma must not reach files.
        std::setlocale(LC_NUMERIC, "C");
    }
}

} // namespace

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

void endGui() {
    delete QCoreApplication::instance();
}

} // namespace smscope
