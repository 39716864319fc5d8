#include "app/link/agent_link.h"

#include "app/link/remote_shell.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "core/protocol/command_words.h"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <QProcess>

namespace smscope {
namespace {

constexpr int pollIntervalMs = 20;
constexpr size_t errorOutputKept = 2000;
constexpr int noAgentStatus = 86;

/// Prefers the agent installed for this version. The last place serves clusters with one file system.
std::string agentStartScript() {
    const std::array here{localAgentPath()};
    return fmt::format("for agent in \"{}/bin/smscope-agent\" smscope-agent {}; do "
                       "command -v \"$agent\" >/dev/null && exec \"$agent\"; done; exit {}\n",
                       installedAgentFolder(), quote_command(here), noAgentStatus);
}

std::string installHint(const std::string& via) {
    const std::array prefix{via};
    return fmt::format("Run `smscope agent install --via {}`.", quote_command(prefix));
}

std::string_view lastLineOf(std::string_view text) {
    text = trim(text);
    return text.substr(text.find_last_of("\r\n") + 1);
}

} // namespace

std::string localAgentPath() {
    return qEnvironmentVariable("SMSCOPE_AGENT", QCoreApplication::applicationDirPath() + "/smscope-agent")
        .toStdString();
}

AgentLink::AgentLink(std::string via) : m_via(std::move(via)) {}

AgentLink::~AgentLink() {
    stop();
}

bool AgentLink::isRunning() const {
    // Waiting is what makes QProcess notice an exit in a thread with no event loop.
    return m_process && m_process->state() == QProcess::Running && !m_process->waitForFinished(0);
}

void AgentLink::start(const Progress& progress) {
    if (!isRunning()) {
        stop();
        m_process =
            m_via.empty() ? startProcess({localAgentPath()}) : startRemoteShell(m_via, agentStartScript());
    }
    // No time-out: a password prompt or a queue may come first. A progress line that was redrawn would wipe
    // the prompt, so each piece of news is reported once, late enough to be shown.
    const QDeadlineTimer slow(500);
    std::string reported;
    while (!m_greeted) {
        const std::string_view news = lastLineOf(m_errorOutput);
        if (!m_via.empty() && slow.hasExpired() && news != reported) {
            reported = news;
            progress.step(-1, news);
        }
        if (const auto frame = receive(progress); frame && frame->type == FrameType::hello) {
            checkGreeting(*frame);
            m_greeted = true;
            m_errorOutput.clear();
        }
    }
}

void AgentLink::checkGreeting(const Frame& greeting) {
    const Json hello = parse_json(greeting.payload, "The agent's greeting");
    if (hello.value("protocol", 0) != protocol_version) {
        stop();
        fail(ErrorKind::link,
             "The agent is version {} (protocol {}), and this smscope is {} (protocol {}). {}",
             hello.value("version", "?"), hello.value("protocol", 0), version(), protocol_version,
             m_via.empty() ? "Install the two together." : installHint(m_via));
    }
}

void AgentLink::stop() {
    if (m_process) {
        m_process->closeWriteChannel();
        // A prefix that still waits for a password or in a queue would not notice its input's end.
        if (!m_greeted) {
            m_process->terminate();
        }
        if (m_process->state() != QProcess::NotRunning && !m_process->waitForFinished(2000)) {
            m_process->kill();
            m_process->waitForFinished();
        }
    }
    m_process.reset();
    m_reader = {};
    m_errorOutput.clear();
    m_greeted = false;
}

void AgentLink::send(FrameType type, std::string_view payload) {
    const std::string frame = encode_frame(type, m_request, payload);
    m_process->write(frame.data(), static_cast<qint64>(frame.size()));
    m_process->waitForBytesWritten(0);
}

std::optional<Frame> AgentLink::receive(const Progress& progress) {
    progress.check();
    if (auto frame = m_reader.next()) {
        return frame;
    }
    if (m_process->bytesAvailable() == 0) {
        m_process->waitForReadyRead(pollIntervalMs);
    }
    const QByteArray bytes = m_process->readAllStandardOutput();
    m_reader.feed({bytes.constData(), static_cast<size_t>(bytes.size())});
    m_errorOutput += m_process->readAllStandardError().toStdString();
    m_errorOutput.erase(0, m_errorOutput.size() - std::min(m_errorOutput.size(), errorOutputKept));
    if (bytes.isEmpty() && m_process->state() == QProcess::NotRunning) {
        progress.check();
        failWithDeadAgent();
    }
    return m_reader.next();
}

void AgentLink::failWithDeadAgent() {
    const std::string ending = endingOf(*m_process);
    std::string_view said = trim(m_errorOutput);
    said = said.empty() && !m_greeted ? lastLineOf(m_reader.noise()) : said;
    const std::string lastWords = said.empty() ? "" : fmt::format(" It said: {}", said);
    std::string message;
    if (m_via.empty()) {
        message = fmt::format("The agent {}. The next run starts it again.{}", ending, lastWords);
    } else if (m_greeted) {
        message = fmt::format("The link through '{}' was lost: it {}. The next run connects again.{}", m_via,
                              ending, lastWords);
    } else if (m_process->exitCode() == noAgentStatus) {
        message = fmt::format("There is no smscope-agent behind '{}'. {}", m_via, installHint(m_via));
    } else {
        message = fmt::format("No agent answered through '{}', which {}.{}", m_via, ending, lastWords);
    }
    stop();
    throw Error(ErrorKind::link, message);
}

void AgentLink::begin(const Json& body, const Progress& progress, const std::vector<std::string>& files) {
    start(progress);
    ++m_request;
    for (const std::string& file : files) {
        send(FrameType::file, file);
    }
    send(FrameType::request, dump_json(body));
}

std::optional<Json> AgentLink::advance(const std::function<void(const Frame&)>& onFrame,
                                       const Progress& progress) {
    const auto frame = receive(progress);
    if (!frame || frame->request != m_request) {
        return std::nullopt;
    }
    if (frame->type == FrameType::result) {
        return parse_json(frame->payload, "The agent's answer");
    }
    if (frame->type == FrameType::error) {
        throw decode_error(frame->payload);
    }
    if (frame->type == FrameType::progress) {
        const Json step = parse_json(frame->payload, "The agent's progress");
        progress.step(step.value("fraction", -1.0), step.value("stage", ""));
    } else if (onFrame) {
        onFrame(*frame);
    }
    return std::nullopt;
}

Json AgentLink::request(const Json& body, const std::function<void(const Frame&)>& onFrame,
                        const Progress& progress, const std::vector<std::string>& files) {
    begin(body, progress, files);
    try {
        for (;;) {
            if (auto result = advance(onFrame, progress)) {
                return std::move(*result);
            }
        }
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::cancelled && m_process) {
            send(FrameType::cancel, "");
        }
        throw;
    }
}

} // namespace smscope
