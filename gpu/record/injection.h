#pragma once

#include "core/base/note.h"
#include "core/protocol/record_options.h"
#include "gpu/record/spool/format.h"

#include <filesystem>

namespace smscope {

/// How a program will be made to record itself.
struct Injection {
    spool::Settings settings;
    std::filesystem::path library; ///< Empty if nothing can be recorded; `warnings` says why.
    std::vector<std::string> environment;
    std::vector<Note> warnings;
};

/// Checks the options and finds the libraries, so that a long run does not end in an empty trace.
Injection plan_injection(const RecordOptions& options);

/// A private folder in TMPDIR that holds the settings, and then what the program's processes write.
class SpoolFolder {
public:
    explicit SpoolFolder(const spool::Settings& settings);
    ~SpoolFolder();
    SpoolFolder(const SpoolFolder&) = delete;
    SpoolFolder& operator=(const SpoolFolder&) = delete;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

} // namespace smscope
