#pragma once

#include "app/link/record_program.h"

#include <QProcessEnvironment>

namespace smscope {

/// Runs `smscope-agent record` on our own streams, so that the program has the terminal and its signals.
/// Returns the exit status.
int recordOnTerminal(const RecordOptions& options, const std::string& output,
                     const QProcessEnvironment& environment);

/// Connects a program on another machine to our own streams.
ProgramIo terminalIo();

} // namespace smscope
