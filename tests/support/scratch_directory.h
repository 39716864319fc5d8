#pragma once

#include <filesystem>
#include <random>
#include <string>

namespace smscope::test {

/// An empty folder that goes with this object.
class ScratchDirectory {
public:
    ScratchDirectory() { std::filesystem::create_directories(path_); }
    ~ScratchDirectory() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }
    ScratchDirectory(const ScratchDirectory&) = delete;
    ScratchDirectory& operator=(const ScratchDirectory&) = delete;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    std::string operator/(const std::string& name) const { return (path_ / name).string(); }

private:
    std::filesystem::path path_ =
        std::filesystem::temp_directory_path() / ("smscope-test-" + std::to_string(std::random_device{}()));
};

} // namespace smscope::test
