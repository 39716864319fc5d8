#pragma once

#include "core/base/error.h"

#include <filesystem>

namespace smscope {

/// A file's name as messages give it. Readers call that its "origin".
std::string origin_of(const std::filesystem::path& path);

/// The start of `text` in quotes.
std::string excerpt(std::string_view text);

/// Throws "origin, line N: message".
[[noreturn]] void fail_at(std::string_view origin, size_t line, std::string_view message, Remedy remedy = {});
[[noreturn]] void fail_too_large(std::string_view origin);

} // namespace smscope
