#pragma once

#include "core/base/file.h"
#include "gpu/record/process_log.h"
#include "gpu/record/vendor.h"

namespace smscope {

/// Fails with a usage error, naming `what`, if the text is too long.
spool::FixedText fixed_text(std::string_view text, std::string_view what);

/// The filters and limits. The vendor chooses the method.
spool::Settings settings_for(const RecordOptions& options);

/// A private folder in TMPDIR that holds the settings, and then what the program's processes write.
class SpoolFolder {
public:
    explicit SpoolFolder(const Injection& injection);

    /// The injection's variables, and the one that names this folder.
    [[nodiscard]] const std::vector<std::string>& environment() const { return environment_; }
    [[nodiscard]] std::vector<ProcessLog> read() const { return read_spool(folder_.path()); }

private:
    TemporaryFolder folder_;
    std::vector<std::string> environment_;
};

} // namespace smscope
