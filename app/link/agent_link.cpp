#include "app/link/agent_link.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/base/version.h"

#include <QCoreApplication>
#include <QProcess>

namespace smscope {
namespace {

constexpr int pollIntervalMs = 20;
constexpr size_t errorOutputKept = 2000;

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
        QStringList command = QProcess::splitCommand(QString::fromStdString(m_via));
        command.append(m_via.empty() ? QString::fromStdString(localAgentPath()) : "smscope-agent");
        m_process = std::make_unique<QProcess>();
        m_process->start(command.front(), command.mid(1));
        if (!m_process->waitForStarted()) {
            const std::string cause = m_process->errorString().toStdString();
            stop();
            fail(ErrorKind::link, "Cannot start {}: {}.", command.front().toStdString(), cause);
        }
    }
    // No time-out: a password prompt or a queue may come first.
    while (!m_greeted) {
        progress.step(-1, "Starting the agent");
        if (const Frame frame = receive(progress); frame.type == FrameType::hello) {
            const Json hello = parse_json(frame.payload, "The agent's greeting");
            if (hello.value("protocol", 0) != protocol_version) {
                stop();
                fail(ErrorKind::link,
                     "The agent is version {} (protocol {}), and this smscope is {} (protocol {}). Run "
                     "`smscope agent install`.",
                     hello.value("version", "?"), hello.value("protocol", 0), version(), protocol_version);
            }
            m_greeted = true;
        }
    }
}

void AgentLink::stop() {
    if (m_process) {
        m_process->closeWriteChannel();
        if (!m_process->waitForFinished(2000)) {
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

Frame AgentLink::receive(const Progress& progress) {
    for (;;) {
        progress.check();
        if (auto frame = m_reader.next()) {
            return std::move(*frame);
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
    }
}

void AgentLink::failWithDeadAgent() {
    const std::string ending = m_process->exitStatus() == QProcess::CrashExit
                                   ? "was killed"
                                   : fmt::format("exited with status {}", m_process->exitCode());
    const std::string lastWords(trim(m_errorOutput));
    stop();
    fail(ErrorKind::link, "The agent {}. The next run starts it again.{}", ending,
         lastWords.empty() ? "" : " It said: " + lastWords);
}

Json AgentLink::request(const Json& body, const std::function<void(const Frame&)>& onFrame,
                        const Progress& progress, const std::vector<std::string>& files) {
    start(progress);
    ++m_request;
    for (const std::string& file : files) {
        send(FrameType::file, file);
    }
    send(FrameType::request, dump_json(body));
    try {
        for (;;) {
            const Frame frame = receive(progress);
            if (frame.request != m_request) {
                continue;
            }
            if (frame.type == FrameType::result) {
                return parse_json(frame.payload, "The agent's answer");
            }
            if (frame.type == FrameType::error) {
                throw decode_error(frame.payload);
            }
            if (frame.type == FrameType::progress) {
                const Json step = parse_json(frame.payload, "The agent's progress");
                progress.step(step.value("fraction", -1.0), step.value("stage", ""));
            } else if (onFrame) {
                onFrame(frame);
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
