#pragma once

#include "core/base/progress.h"
#include "core/trace/trace.h"

#include <string>

namespace smscope {

/// Fails unless the extension names a format and the file can be written, so that no work is done in vain.
void checkOutputPath(const std::string& path);

/// Fails if the two name one file. An input of "-" is whatever stdin reads from.
void rejectOverwriting(const std::string& input, const std::string& output);

/// Writes the trace in the format that the extension picks; images get the default figure.
void writeOutput(Trace trace, const std::string& path, const Progress& progress);
/// The same for a trace that may be hard to make again: it is kept elsewhere if that fails or is cancelled.
void writeRecording(Trace trace, const std::string& path, const Progress& progress);

} // namespace smscope
