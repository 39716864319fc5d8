#include "gpu/agent/sent_files.h"

#include "core/base/error.h"
#include "core/base/file.h"

#include <cstdlib>
#include <cstring>

namespace smscope {

SentFiles::~SentFiles() {
    std::error_code never_made;
    std::filesystem::remove_all(root_, never_made);
}

void SentFiles::store(std::string_view payload) {
    const size_t end = payload.find('\0');
    if (end == std::string_view::npos) {
        fail(ErrorKind::link, "A file arrived without its name.");
    }
    const auto path = mirrored_path(root(), payload.substr(0, end));
    std::filesystem::create_directories(path.parent_path());
    write_file(path, payload.substr(end + 1));
}

const std::filesystem::path& SentFiles::root() {
    if (root_.empty()) {
        std::string name = (std::filesystem::temp_directory_path() / "smscope-files-XXXXXX").string();
        if (mkdtemp(name.data()) == nullptr) {
            fail(ErrorKind::io, "Cannot make {}: {}. Set TMPDIR to a writable folder.", name,
                 std::strerror(errno));
        }
        root_ = name;
    }
    return root_;
}

std::filesystem::path mirrored_path(const std::filesystem::path& root, const std::filesystem::path& path) {
    return root / ("/" / path).lexically_normal().relative_path();
}

} // namespace smscope
