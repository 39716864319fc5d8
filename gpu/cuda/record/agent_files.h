#pragma once

#include <filesystem>

// The files that the agent needs besides itself. Each path is empty if the file is missing.
namespace smscope {

std::filesystem::path injected_library();
std::filesystem::path sanitizer_library();
std::filesystem::path cupti_library();

/// For `smscope agent install`, a line for each file of a copy: its place there, a tab, and its path here.
void print_agent_files();

} // namespace smscope
