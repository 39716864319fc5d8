#pragma once

#include "core/client/agent_link.h"
#include "core/protocol/record_options.h"
#include "core/trace/trace.h"

#include <filesystem>

namespace smscope {

/// A recorded program's streams. The callbacks run on the recording thread, and may be empty.
struct ProgramIo {
    /// `stream` is 1 or 2.
    std::function<void(int stream, std::string_view bytes)> on_output;
    /// News from the agent while the program runs. Its warnings are among the trace's notes too.
    std::function<void(const Note&)> on_note;
    /// Must not block. Gives nothing while there is nothing, and an empty string at the input's end.
    std::function<std::optional<std::string>()> next_input;
    /// Once true, we stop waiting for an interrupted program's trace, and throw ErrorKind::cancelled.
    std::function<bool()> gives_up;
};

struct RecordedProgram {
    Trace trace; ///< With no launches if there were none, and a note that says why.
    int exit_status = 0;
    bool interrupted = false;
};

/// Records a program on the agent's machine. Cancelling interrupts the program, as Ctrl+C would, and
/// still returns what it had recorded.
RecordedProgram record(AgentLink& link, const RecordOptions& options, const ProgramIo& io = {},
                       const Progress& progress = {});

/// Records a program on this machine, with our own streams, terminal and signals. The agent writes the
/// .smtrace, unless nothing was launched, and reports on stderr. Returns the program's exit status.
int record_on_terminal(const RecordOptions& options, const std::filesystem::path& trace_file);

} // namespace smscope
