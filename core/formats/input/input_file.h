#pragma once

#include "core/base/progress.h"

#include <filesystem>
#include <memory>
#include <optional>

namespace smscope {

class JsonReader;

/// A file whose kind is not known yet. It is read, unpacked, decoded and parsed only as far as it is asked to
/// be, and each step replaces the last: so ask for its signature, then for its JSON, and then for its text.
class InputFile {
public:
    InputFile(const std::filesystem::path& path, const Progress& progress);
    InputFile(std::string bytes, std::string origin, const Progress& progress);
    ~InputFile();
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;

    [[nodiscard]] const std::string& origin() const { return origin_; }
    [[nodiscard]] const Progress& progress() const { return progress_; }

    /// Whether its content, once unpacked, has these bytes at `offset`, which must be near its start.
    [[nodiscard]] bool has_signature(std::string_view signature, size_t offset = 0) const {
        return head_.size() >= offset && std::string_view(head_).substr(offset).starts_with(signature);
    }
    /// Empty if it was given as bytes.
    [[nodiscard]] const std::optional<std::filesystem::path>& path() const { return path_; }
    /// Its path, if it lies on disk as it is. A reader that takes it from there has no limit of size.
    [[nodiscard]] const std::optional<std::filesystem::path>& unread_path() const { return unread_path_; }
    std::string take_bytes();

    /// Null if it is text of another kind. Fails if it is binary, empty, or JSON with a mistake in it.
    JsonReader* json();
    /// As UTF-8, if it is not JSON.
    const std::string& text();
    /// Frees its content, and with it every view that json() and text() gave.
    void release();

private:
    void keep_unpacked(std::string bytes);

    std::string origin_;
    const Progress& progress_;
    std::string head_;
    std::optional<std::filesystem::path> path_;
    std::optional<std::filesystem::path> unread_path_;
    std::string content_;
    bool is_decoded_ = false;
    std::unique_ptr<JsonReader> json_;
};

} // namespace smscope
