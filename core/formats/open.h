#pragma once

#include "core/base/progress.h"
#include "core/formats/import/open_options.h"
#include "core/trace/trace.h"

#include <filesystem>

namespace smscope {

enum class FileKind { trace, scenario, compiler_output };

/// What to do with a file, from its first part. Folders and files of no known kind count as traces, so
/// that open_trace() can say what is wrong with them.
FileKind kind_of_file(const std::filesystem::path& path);

/// Opens files of any known kind, told by content, gzipped or not. Several files merge only if they are
/// parts of one run. Never compiles or runs anything.
Trace open_trace(const std::vector<std::filesystem::path>& paths, const OpenOptions& options = {},
                 const Progress& progress = {});

/// As open_trace(), for one file's bytes. `origin` names them in messages.
Trace open_trace_bytes(std::string bytes, const std::string& origin, const OpenOptions& options = {},
                       const Progress& progress = {});

} // namespace smscope
