#include "app/link/record_program.h"

#include "core/base/json.h"
#include "core/protocol/recording_summary.h"
#include "core/trace/trace_file.h"

#include <QDateTime>

namespace smscope {
namespace {

/// The client's side of one "record" request; docs/remote.md describes the exchange.
class RecordingClient {
public:
    RecordingClient(AgentLink& link, const ProgramIo& io) : m_link(link), m_io(io) {}

    RecordedProgram follow(const Progress& progress) {
        const Progress patient{m_io.givesUp, progress.on_step};
        bool interrupted = false;
        for (;;) {
            if (!interrupted && progress.is_cancelled && progress.is_cancelled()) {
                interrupted = true;
                m_link.send(FrameType::cancel, "");
            }
            offerInput();
            if (const auto result = m_link.advance([this](const Frame& frame) { take(frame); }, patient)) {
                // Until this arrives, the agent stands ready to keep the trace.
                m_link.send(FrameType::result, "");
                return {m_decoder.finish(), result->value("exit_status", 0), interrupted};
            }
        }
    }

private:
    void offerInput() {
        if (!m_inputWanted) {
            return;
        }
        if (const auto bytes = m_io.nextInput ? m_io.nextInput() : std::string()) {
            m_link.send(FrameType::stdin_data, *bytes);
            m_inputWanted = false;
            m_inputEnded = bytes->empty();
        }
    }

    void take(const Frame& frame) {
        if (frame.type == FrameType::trace) {
            m_decoder.feed(frame.payload);
        } else if (frame.type == FrameType::stdin_data) {
            m_inputWanted = !m_inputEnded;
        } else if (m_io.onOutput) {
            m_io.onOutput(frame.type == FrameType::stdout_data ? 1 : 2, frame.payload);
        }
    }

    AgentLink& m_link;
    const ProgramIo& m_io;
    TraceDecoder m_decoder{"The agent's trace"};
    bool m_inputWanted = true;
    bool m_inputEnded = false;
};

} // namespace

RecordedProgram recordProgram(AgentLink& link, const RecordOptions& options, const ProgramIo& io,
                              const Progress& progress) {
    const std::string name =
        QDateTime::currentDateTime().toString("yyyyMMdd-HHmmss-zzz").toStdString() + ".smtrace";
    link.begin({{"op", "record"}, {"arguments", record_arguments(options)}, {"rescue_name", name}}, progress);
    try {
        return RecordingClient(link, io).follow(progress);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::link || link.isConnected() || link.via().empty()) {
            throw;
        }
        fail(ErrorKind::link,
             "{}\nIf the agent outlived the link, it stops the program and keeps what was recorded in "
             "~/{}/{} on its machine.",
             error.what(), rescued_recordings_folder, name);
    }
}

} // namespace smscope
