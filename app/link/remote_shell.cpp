#include "app/link/remote_shell.h"

#include "app/ui/dialogs/askpass.h"
#include "core/base/error.h"
#include "core/base/version.h"
#include "core/protocol/command_words.h"

#include <QFileInfo>
#include <QProcess>

#include <csignal>

namespace smscope {

std::unique_ptr<QProcess> startProcess(const std::vector<std::string>& command) {
    QStringList words;
    for (const std::string& word : command) {
        words.append(QString::fromStdString(word));
    }
    auto process = std::make_unique<QProcess>();
    if (QFileInfo(words.front()).baseName() == "ssh") {
        process->setProcessEnvironment(environmentForSsh());
    }
#ifdef Q_OS_UNIX
    process->setChildProcessModifier([] { std::signal(SIGINT, SIG_IGN); });
#endif
    process->start(words.front(), words.mid(1));
    if (!process->waitForStarted()) {
        fail(ErrorKind::link, "Cannot start {}: {}.", command.front(), process->errorString().toStdString());
    }
    return process;
}

std::unique_ptr<QProcess> startRemoteShell(const std::string& via, const std::string& script) {
    std::vector<std::string> command = split_command(via);
    command.emplace_back("sh");
    auto process = startProcess(command);
    process->write(script.data(), static_cast<qint64>(script.size()));
    return process;
}

std::string endingOf(const QProcess& process) {
    return process.exitStatus() == QProcess::CrashExit
               ? "was killed"
               : fmt::format("exited with status {}", process.exitCode());
}

std::string installedAgentFolder() {
    return fmt::format("$HOME/.local/share/smscope/agent-{}", version());
}

} // namespace smscope
