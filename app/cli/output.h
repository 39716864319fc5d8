#pragma once

#include "core/base/progress.h"
#include "core/trace/trace.h"

#include <string>

namespace smscope {

/// Fails with a usage error unless the extension names a format, so that no work is done in vain.
void checkOutputPath(const std::string& path);

/// Writes the trace in the format that the extension picks; images get the default figure.
void writeOutput(Trace trace, const std::string& path, const Progress& progress);

} // namespace smscope
