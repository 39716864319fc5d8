#include "app/cli/output.h"

#include "core/trace/trace_file.h"

namespace smscope {

void checkOutputPath(const std::string& /*path*/) {}

void writeOutput(Trace trace, const std::string& path, const Progress& progress) {
    save_trace(trace, path, progress);
}

} // namespace smscope
