#include "core/scenario/kernel_sources.h"

#include "core/base/file.h"
#include "core/base/text.h"

#include <set>

namespace smscope {
namespace {

/// The name in an #include line; empty for any other line.
std::string_view included_name(std::string_view line) {
    line = trim(line);
    if (!line.starts_with('#') || !trim(line.substr(1)).starts_with("include")) {
        return {};
    }
    const size_t open = line.find_first_of("\"<");
    if (open == std::string_view::npos) {
        return {};
    }
    const size_t close = line.find_first_of("\">", open + 1);
    return close == std::string_view::npos ? "" : line.substr(open + 1, close - open - 1);
}

} // namespace

std::vector<std::filesystem::path> included_files(std::string_view line, const std::filesystem::path& file,
                                                  const Launch& launch) {
    const std::string_view name = included_name(line);
    if (name.empty()) {
        return {};
    }
    std::vector<std::filesystem::path> folders{
        file.parent_path(), std::filesystem::path(kernel_file_of(launch).path).parent_path()};
    folders.insert(folders.end(), launch.include_dirs.begin(), launch.include_dirs.end());
    std::vector<std::filesystem::path> found;
    for (const std::filesystem::path& folder : folders) {
        const auto candidate = (folder / name).lexically_normal();
        if (std::error_code unreadable; std::filesystem::is_regular_file(candidate, unreadable)) {
            found.push_back(candidate);
        }
    }
    return found;
}

std::vector<std::filesystem::path> kernel_sources(const Launch& launch) {
    if (!is_kernel_file(launch)) {
        return {};
    }
    std::vector<std::filesystem::path> files{
        std::filesystem::path(kernel_file_of(launch).path).lexically_normal()};
    std::set<std::filesystem::path> seen(files.begin(), files.end());
    for (size_t next = 0; next < files.size(); ++next) {
        const std::string text = read_text_file(files[next]);
        for (const std::string_view line : split(text, '\n')) {
            for (const std::filesystem::path& header : included_files(line, files[next], launch)) {
                if (seen.insert(header).second) {
                    files.push_back(header);
                }
            }
        }
    }
    return files;
}

std::vector<std::filesystem::path> files_needed_by(const Scenario& scenario) {
    std::set<std::filesystem::path> files;
    for (const Launch& launch : scenario.launches) {
        const auto sources = kernel_sources(launch);
        files.insert(sources.begin(), sources.end());
    }
    Scenario visited = scenario;
    change_paths(visited, [&](const std::string& path) {
        if (to_lower(path).ends_with(".npy")) {
            files.insert(path);
        }
        return path;
    });
    return {files.begin(), files.end()};
}

} // namespace smscope
