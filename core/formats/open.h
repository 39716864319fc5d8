#pragma once

#include "core/base/progress.h"
#include "core/trace/trace.h"

#include <filesystem>

namespace smscope {

/// What the user supplies where a file is silent.
struct OpenOptions {
    std::optional<std::string> device;
    std::optional<int> sm_count;
    /// Launch shapes, matched by name and then by order.
    std::optional<Scenario> scenario;
    /// Knobs as (key, text), for the launch named by `launch`, or the first.
    std::vector<std::pair<std::string, std::string>> knobs;
    std::string launch;
    /// "ns", "us", "ms", "s" or "cycles", for a CSV whose header does not say.
    std::string time_unit;
    /// The clock of a file that counts cycles; with it, times become nanoseconds.
    std::optional<double> clock_mhz;
};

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
