#pragma once

#include "core/base/progress.h"

#include <filesystem>
#include <string>

namespace smscope {

/// Up to `count` bytes from the start of a regular file, as they are. Empty for anything else, since a
/// pipe can be read only once.
std::string read_head(const std::filesystem::path& path, size_t count);
/// A whole file or pipe, within the limit on input, with input_padding to spare.
std::string read_input(const std::filesystem::path& path, const Progress& progress = {});

/// As decode_text(), but fails on binary data.
std::string text_of_input(std::string bytes, std::string_view origin);

/// A text file, gzipped or not, as UTF-8.
std::string read_text(const std::filesystem::path& path);

} // namespace smscope
