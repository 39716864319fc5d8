#pragma once

#include "core/base/progress.h"
#include "core/trace/trace.h"

// All that a command prints goes through here, so that no text from a file or another machine can command
// the terminal.
namespace smscope {

/// Call this first. It makes a closed or broken stderr harmless.
void prepareStandardStreams();

/// To stdout, as it is given. Fails if that cannot be written.
void printResult(std::string_view text);
/// The same for JSON, or a piece of it that splits no letter. Its strings keep their values.
void printJson(std::string_view json);
void flushResult();

// To stderr, with a line feed after each. These never fail: no remark is worth the work that it is about.
void printRemark(std::string_view line);
void printRemarks(const std::vector<std::string>& lines);
void printNotes(const Trace& trace);
void printError(const Error& error);
/// A function that prints each note the first time that it gets it.
std::function<void(const Note&)> notePrinter();

/// Everything up to its end.
std::string readStandardInput();

/// From now on Ctrl+C, SIGTERM or SIGHUP cancels, and a second Ctrl+C or SIGTERM ends the program at once.
/// Steps are shown on stderr if that is a terminal.
Progress terminalProgress();

} // namespace smscope
