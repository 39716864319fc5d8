#include "app/link/record_on_terminal.h"

#include <QProcess>

#include <atomic>
#include <csignal>
#include <future>
#include <thread>

#ifdef Q_OS_WIN
#include <io.h>
#else
#include <unistd.h>
#endif

namespace smscope {
namespace {

#ifdef Q_OS_UNIX
std::atomic<pid_t> recordingAgent = 0;

/// While an agent records, we outlive the signals that are meant for its program, and pass them on.
void passSignalsTo(qint64 agent) {
    recordingAgent = static_cast<pid_t>(agent);
    struct sigaction action{};
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    action.sa_sigaction = [](int signal, siginfo_t* info, void*) {
        // What the terminal sent has reached the agent too.
        if (info->si_pid != 0) {
            kill(recordingAgent, signal);
        }
    };
    for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP}) {
        agent != 0 ? void(sigaction(signal, &action, nullptr)) : void(std::signal(signal, SIG_DFL));
    }
}
#else
void passSignalsTo(qint64) {}
#endif

/// The thread is left behind if no input ever comes, so std::async, which would wait for it, will not do.
std::future<std::string> readSomeInput() {
    std::packaged_task<std::string()> task([] {
        std::string bytes(size_t{1} << 18, '\0');
        const auto count = read(0, bytes.data(), static_cast<unsigned>(bytes.size()));
        bytes.resize(count > 0 ? static_cast<size_t>(count) : 0);
        return bytes;
    });
    auto input = task.get_future();
    std::thread(std::move(task)).detach();
    return input;
}

} // namespace

int recordOnTerminal(const RecordOptions& options, const std::string& output,
                     const QProcessEnvironment& environment) {
    QStringList arguments{"record", "-o", QString::fromStdString(output)};
    for (const std::string& word : record_arguments(options)) {
        arguments.append(QString::fromStdString(word));
    }
    QProcess agent;
    agent.setProcessEnvironment(environment);
    agent.setProcessChannelMode(QProcess::ForwardedChannels);
    agent.setInputChannelMode(QProcess::ForwardedInputChannel);
    agent.start(QString::fromStdString(localAgentPath()), arguments);
    if (!agent.waitForStarted()) {
        fail(ErrorKind::link, "Cannot start {}: {}. To record on another machine, add --via 'ssh host'.",
             localAgentPath(), agent.errorString().toStdString());
    }
    passSignalsTo(agent.processId());
    agent.waitForFinished(-1);
    passSignalsTo(0);
    if (agent.exitStatus() == QProcess::CrashExit) {
        fail(ErrorKind::link, "The agent was killed before it had written the trace.");
    }
    return agent.exitCode();
}

ProgramIo terminalIo() {
    const auto write = [](int stream, std::string_view bytes) {
        std::FILE* file = stream == 1 ? stdout : stderr;
        std::fwrite(bytes.data(), 1, bytes.size(), file);
        std::fflush(file);
    };
    const auto next = [pending =
                           std::make_shared<std::future<std::string>>()]() -> std::optional<std::string> {
        if (!pending->valid()) {
            *pending = readSomeInput();
        }
        return pending->wait_for(std::chrono::seconds(0)) == std::future_status::ready
                   ? std::optional(pending->get())
                   : std::nullopt;
    };
    return {write, next, {}};
}

} // namespace smscope
