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

std::vector<std::filesystem::path> kernel_sources(const Launch& launch) {
    if (!is_kernel_file(launch)) {
        return {};
    }
    std::vector<std::filesystem::path> files{
        std::filesystem::path(kernel_file_of(launch).path).lexically_normal()};
    std::set<std::filesystem::path> seen(files.begin(), files.end());
    for (size_t next = 0; next < files.size(); ++next) {
        const std::string text = read_text_file(files[next]);
        std::vector<std::filesystem::path> folders{files[next].parent_path(), files.front().parent_path()};
        folders.insert(folders.end(), launch.include_dirs.begin(), launch.include_dirs.end());
        for (const std::string_view line : split(text, '\n')) {
            const std::string_view name = included_name(line);
            if (name.empty()) {
                continue;
            }
            for (const std::filesystem::path& folder : folders) {
                const auto candidate = (folder / name).lexically_normal();
                std::error_code unreadable;
                if (std::filesystem::is_regular_file(candidate, unreadable) &&
                    seen.insert(candidate).second) {
                    files.push_back(candidate);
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
