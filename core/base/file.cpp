#include "core/base/file.h"

#include "core/base/error.h"
#include "core/base/unfinished_files.h"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <random>

#ifndef _WIN32
#include <unistd.h>
#endif

namespace smscope {
namespace {

std::error_code last_system_error() {
    return {errno, std::generic_category()};
}

std::string random_name() {
    return fmt::format("{:08x}", std::random_device{}());
}

/// Without this, a power cut just after the rename can leave an empty file under the old name.
bool flush_to_disk(std::FILE* file) {
#ifdef _WIN32
    return std::fflush(file) == 0;
#else
    return std::fflush(file) == 0 && (fsync(fileno(file)) == 0 || errno == EINVAL);
#endif
}

/// The mode is asked as well as the system, which would let root write anything.
bool is_write_protected(const std::filesystem::path& path, std::filesystem::perms mode) {
    using std::filesystem::perms;
    if ((mode & (perms::owner_write | perms::group_write | perms::others_write)) == perms::none) {
        return true;
    }
#ifdef _WIN32
    return false;
#else
    return access(path.c_str(), W_OK) != 0 && errno == EACCES;
#endif
}

} // namespace

void read_file_in_pieces(const std::filesystem::path& path,
                         const std::function<void(std::string_view)>& consume) {
    std::ifstream file(path, std::ios::binary);
    std::string piece(size_t{1} << 20, '\0');
    while (file) {
        file.read(piece.data(), static_cast<std::streamsize>(piece.size()));
        consume({piece.data(), static_cast<size_t>(file.gcount())});
    }
    if (!file.eof()) {
        fail(ErrorKind::io, "Cannot read {}: {}.", path.string(), last_system_error().message());
    }
}

std::string read_file(const std::filesystem::path& path) {
    std::string bytes;
    std::error_code unknown_size;
    if (const auto size = std::filesystem::file_size(path, unknown_size); !unknown_size) {
        bytes.reserve(size);
    }
    read_file_in_pieces(path, [&](std::string_view piece) { bytes.append(piece); });
    return bytes;
}

std::string decode_text(std::string bytes) {
    if (bytes.starts_with("\xEF\xBB\xBF")) {
        return bytes.erase(0, 3);
    }
    const bool little_endian = bytes.starts_with("\xFF\xFE");
    if (!little_endian && !bytes.starts_with("\xFE\xFF")) {
        return bytes;
    }
    std::u16string units;
    for (size_t i = 2; i + 1 < bytes.size(); i += 2) {
        const auto first = static_cast<unsigned char>(bytes[i]);
        const auto second = static_cast<unsigned char>(bytes[i + 1]);
        units.push_back(static_cast<char16_t>(little_endian ? first | second << 8 : first << 8 | second));
    }
    try {
        // A path is the standard library's one converter that is not deprecated.
        const std::u8string utf8 = std::filesystem::path(units).u8string();
        return {utf8.begin(), utf8.end()};
    } catch (const std::system_error&) {
        fail(ErrorKind::bad_input, "The text is marked as UTF-16 but is not valid UTF-16.");
    }
}

std::string read_text_file(const std::filesystem::path& path) {
    return decode_text(read_file(path));
}

AtomicFile::AtomicFile(std::filesystem::path target) : target_(std::move(target)) {
    std::error_code absent;
    const auto status = std::filesystem::status(target_, absent);
    const bool replaces = std::filesystem::is_regular_file(status);
    if (std::filesystem::is_directory(status)) {
        fail_with(std::make_error_code(std::errc::is_a_directory));
    }
    if (replaces && is_write_protected(target_, status.permissions())) {
        fail(ErrorKind::io, "Cannot write {}: it is write-protected. Nothing there was changed.",
             target_.string());
    }
    if (replaces && std::filesystem::is_symlink(target_, absent)) {
        target_ = std::filesystem::canonical(target_);
    }

    // A pipe or a device is written in place: a rename would replace it with a plain file.
    const bool in_place = std::filesystem::is_other(status);
    if (!in_place) {
        part_path_ = fmt::format("{}.{}.part", target_.string(), random_name());
    }
    file_ = std::fopen(in_place ? target_.string().c_str() : part_path_.c_str(), "wb");
    if (file_ == nullptr) {
        fail_with(last_system_error());
    }
    list_unfinished_file(part_path_.c_str());
    if (replaces) {
        std::filesystem::permissions(part_path_, status.permissions(), absent);
    }
}

AtomicFile::~AtomicFile() {
    if (file_ != nullptr) {
        std::fclose(file_);
    }
    std::error_code already_renamed;
    std::filesystem::remove(part_path_, already_renamed);
    unlist_unfinished_file(part_path_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
    if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) {
        fail_with(last_system_error());
    }
}

void AtomicFile::commit() {
    if (!flush_to_disk(file_) || std::fclose(std::exchange(file_, nullptr)) != 0) {
        fail_with(last_system_error());
    }
    std::error_code error;
    if (!part_path_.empty()) {
        std::filesystem::rename(part_path_, target_, error);
    }
    if (error) {
        fail_with(error);
    }
}

void AtomicFile::fail_with(const std::error_code& cause) const {
    fail(ErrorKind::io, "Cannot write {}: {}. Nothing there was changed.", target_.string(), cause.message());
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
    AtomicFile file(path);
    file.write(bytes);
    file.commit();
}

void check_writable(const std::filesystem::path& path) {
    std::error_code absent;
    if (path.has_parent_path() && !std::filesystem::is_directory(path.parent_path(), absent)) {
        fail(ErrorKind::io, "Cannot write '{}': there is no folder '{}'.", path.string(),
             path.parent_path().string());
    }
    // Opening a pipe would wait for its reader, and closing it would send that reader away.
    if (!std::filesystem::is_other(path, absent)) {
        const AtomicFile trial(path);
    }
}

TemporaryFolder::TemporaryFolder() {
    try {
        do {
            path_ = std::filesystem::temp_directory_path() / ("smscope-" + random_name());
        } while (!std::filesystem::create_directory(path_));
        std::filesystem::permissions(path_, std::filesystem::perms::owner_all);
    } catch (const std::filesystem::filesystem_error& error) {
        fail(ErrorKind::io, "Cannot make a temporary folder: {}. Set TMPDIR to a writable folder.",
             error.code().message());
    }
}

TemporaryFolder::~TemporaryFolder() {
    if (!kept_) {
        std::error_code beyond_help;
        std::filesystem::remove_all(path_, beyond_help);
    }
}

std::filesystem::path config_directory() {
    if (const char* chosen = std::getenv("SMSCOPE_CONFIG_DIR")) {
        return chosen;
    }
    for (const char* variable : {"XDG_CONFIG_HOME", "APPDATA"}) {
        if (const char* base = std::getenv(variable); base != nullptr && *base != '\0') {
            return std::filesystem::path(base) / "smscope";
        }
    }
    const char* home_folder = std::getenv("HOME");
    return std::filesystem::path(home_folder != nullptr ? home_folder : ".") / ".config" / "smscope";
}

} // namespace smscope
