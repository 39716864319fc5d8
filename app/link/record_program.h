#pragma once

#include "app/link/agent_link.h"
#include "core/protocol/record_options.h"
#include "core/trace/trace.h"

namespace smscope {

/// A recorded program's streams. The callbacks run on the recording thread, and may be empty.
struct ProgramIo {
    /// `stream` is 1 or 2.
    std::function<void(int stream, std::string_view bytes)> onOutput;
    /// Must not block. Gives nothing while there is nothing, and an empty string at the input's end.
    std::function<std::optional<std::string>()> nextInput;
    /// Once true, we stop waiting for an interrupted program's trace, and throw ErrorKind::cancelled.
    std::function<bool()> givesUp;
};

struct RecordedProgram {
    Trace trace; ///< With no launches if there were none, and a note that says why.
    int exitStatus = 0;
    bool interrupted = false;
};

/// Records a program on the agent's machine. Cancelling interrupts the program, as Ctrl+C would, and
/// still returns what it had recorded.
RecordedProgram recordProgram(AgentLink& link, const RecordOptions& options, const ProgramIo& io = {},
                              const Progress& progress = {});

} // namespace smscope
