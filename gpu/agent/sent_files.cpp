#include "gpu/agent/sent_files.h"

#include "core/base/error.h"

namespace smscope {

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
    if (!folder_) {
        folder_.emplace();
    }
    return folder_->path();
}

std::filesystem::path mirrored_path(const std::filesystem::path& root, const std::filesystem::path& path) {
    return root / ("/" / path).lexically_normal().relative_path();
}

} // namespace smscope
