#pragma once

#include "core/scenario/scenario.h"

#include <filesystem>

namespace smscope {

/// The files that a line of `file` may mean by its #include, the nearest first; none for any other line.
std::vector<std::filesystem::path> included_files(std::string_view line, const std::filesystem::path& file,
                                                  const Launch& launch);

/// The launch's kernel file, then every file that it includes from its own folder or `include_dirs`, at
/// any depth. Conditions are ignored, so this may list more than the compiler reads.
std::vector<std::filesystem::path> kernel_sources(const Launch& launch);

/// Every launch's sources and .npy fills, once each: what to send to a remote agent, or to watch.
std::vector<std::filesystem::path> files_needed_by(const Scenario& scenario);

} // namespace smscope
