#include "core/formats/open.h"

#include "core/trace/trace_file.h"

namespace smscope {

Trace open_trace(const std::vector<std::filesystem::path>& paths, const OpenOptions& /*options*/,
                 const Progress& progress) {
    return load_trace(paths.at(0), progress);
}

} // namespace smscope
