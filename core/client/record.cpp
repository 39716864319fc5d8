#include "core/client/record.h"

#include "core/base/json.h"
#include "core/client/agent_places.h"
#include "core/client/incoming_trace.h"
#include "core/client/process/process.h"
#include "core/protocol/recording_summary.h"

#include <fmt/chrono.h>

namespace smscope {
namespace {

/// The client's side of one "record" request; docs/agent-protocol.md describes the exchange.
class RecordingClient {
public:
    RecordingClient(AgentLink& link, const ProgramIo& io) : link_(link), io_(io), trace_(link) {}

    RecordedProgram follow(const Progress& progress) {
        // Cancelling stops the program, and not our wait for its trace.
        const Progress patient{.is_cancelled = io_.gives_up, .on_step = progress.on_step};
        bool interrupted = false;
        std::optional<Json> result;
        while (!result) {
            if (!interrupted && progress.is_cancelled && progress.is_cancelled()) {
                interrupted = true;
                link_.send(FrameType::cancel, "");
            }
            offer_input();
            result = link_.advance([this](const Frame& frame) { take(frame); }, patient);
        }
        Trace trace = trace_.finish();
        // Until this receipt arrives, the agent stands ready to keep the trace.
        link_.send(FrameType::result, "");
        return {.trace = std::move(trace),
                .exit_status = result->value("exit_status", 0),
                .interrupted = interrupted};
    }

private:
    void offer_input() {
        if (!input_wanted_) {
            return;
        }
        if (const auto bytes = io_.next_input ? io_.next_input() : std::string()) {
            link_.send(FrameType::stdin_data, *bytes);
            input_wanted_ = false;
            input_ended_ = bytes->empty();
        }
    }

    void take(const Frame& frame) {
        if (frame.type == FrameType::trace) {
            trace_.take(frame);
        } else if (frame.type == FrameType::stdin_data) {
            input_wanted_ = !input_ended_;
        } else if (frame.type == FrameType::note) {
            if (io_.on_note) {
                io_.on_note(link_.json_in(frame).get<Note>());
            }
        } else if (io_.on_output) {
            io_.on_output(frame.type == FrameType::stdout_data ? 1 : 2, frame.payload);
        }
    }

    AgentLink& link_;
    const ProgramIo& io_;
    IncomingTrace trace_;
    bool input_wanted_ = true;
    bool input_ended_ = false;
};

/// "20250131-174502-123.smtrace", in local time.
std::string rescue_file_name() {
    const auto now = std::chrono::system_clock::now();
    const auto milliseconds = now.time_since_epoch() / std::chrono::milliseconds(1);
    return fmt::format("{:%Y%m%d-%H%M%S}-{:03}.smtrace",
                       fmt::localtime(std::chrono::system_clock::to_time_t(now)), milliseconds % 1000);
}

} // namespace

RecordedProgram record(AgentLink& link, const RecordOptions& options, const ProgramIo& io,
                       const Progress& progress) {
    const std::string rescue_name = rescue_file_name();
    link.begin({{"op", "record"}, {"arguments", record_arguments(options)}, {"rescue_name", rescue_name}},
               progress);
    try {
        return RecordingClient(link, io).follow(progress);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::link || link.is_connected() || !link.is_remote()) {
            throw;
        }
        fail(ErrorKind::link,
             "{}\nIf the agent outlived the link, it stops the program and keeps what was recorded in "
             "~/{}/{} on its machine.",
             error.what(), rescued_recordings_folder, rescue_name);
    }
}

int record_on_terminal(const RecordOptions& options, const std::filesystem::path& trace_file) {
    CommandLine command{local_agent_path(), "record", "-o", trace_file.string()};
    std::ranges::move(record_arguments(options), std::back_inserter(command));
    ProcessEnding ending;
    try {
        ending = run_in_foreground(command);
    } catch (const Error& error) {
        throw Error(error.kind(), error.what(), {Remedy::Action::record_elsewhere});
    }
    if (ending.killed) {
        fail(ErrorKind::link, "The agent was killed before it had written the trace.");
    }
    return ending.exit_status;
}

} // namespace smscope
