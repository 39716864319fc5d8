#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace smscope {

/// The file's bytes as they are.
std::string read_file(const std::filesystem::path& path);
void read_file_in_pieces(const std::filesystem::path& path,
                         const std::function<void(std::string_view)>& consume);
/// UTF-8 without a byte order mark, from a file in UTF-8 or in UTF-16 with one.
std::string read_text_file(const std::filesystem::path& path);
std::string decode_text(std::string bytes);

/// Writes beside the target and renames on commit(), so the target is replaced whole or not at all.
/// A write-protected target is refused, although its folder would allow the rename.
class AtomicFile {
public:
    explicit AtomicFile(std::filesystem::path target);
    ~AtomicFile();
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;

    void write(std::string_view bytes);
    void commit();

private:
    [[noreturn]] void fail_with(const std::error_code& cause) const;

    std::filesystem::path target_;
    std::string part_path_; ///< Empty if the target is written in place.
    std::FILE* file_ = nullptr;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);
/// Fails as writing the file would, and changes nothing: better to learn that before long work than after.
void check_writable(const std::filesystem::path& path);

/// A new folder that only the user can enter. It goes with this object, and so does all that it holds.
class TemporaryFolder {
public:
    TemporaryFolder();
    ~TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    /// Leaves the folder in place after all.
    void keep() { kept_ = true; }

private:
    std::filesystem::path path_;
    bool kept_ = false;
};

/// Where the user's own devices and settings live; $SMSCOPE_CONFIG_DIR overrides the platform's place.
std::filesystem::path config_directory();

} // namespace smscope
