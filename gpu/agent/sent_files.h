#pragma once

#include "core/base/file.h"

#include <optional>

namespace smscope {

/// The kernel files that a remote client sent, mirrored under a private folder that goes with this object.
class SentFiles {
public:
    /// Takes the payload of a file frame.
    void store(std::string_view payload);
    const std::filesystem::path& root();

private:
    std::optional<TemporaryFolder> folder_; ///< Made when it is first needed.
};

/// Where the client's `path` lies under `root`; never outside it.
std::filesystem::path mirrored_path(const std::filesystem::path& root, const std::filesystem::path& path);

} // namespace smscope
