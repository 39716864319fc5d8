#pragma once

#include "core/base/progress.h"

#include <cstdint>
#include <filesystem>
#include <string>

namespace smscope {

// The limits on input; docs/importing.md states them.

/// For a file that is read into memory, before and after unpacking.
inline constexpr std::uint64_t max_input_bytes = 4'000'000'000;
/// Past `free_unpacked_bytes`, gzip may grow by this factor at most. Real traces stay under 50.
inline constexpr std::uint64_t max_unpack_ratio = 500;
inline constexpr std::uint64_t free_unpacked_bytes = std::uint64_t{64} << 20;
inline constexpr size_t max_json_depth = 64;
inline constexpr size_t max_csv_row_bytes = size_t{1} << 20;

/// Room that inputs keep past their end, so that simdjson can read them where they are.
inline constexpr size_t input_padding = 128;

std::string origin_of(const std::filesystem::path& path);

/// Up to `count` bytes from the start of a regular file, as they are. Empty for anything else, since a
/// pipe can be read only once.
std::string read_head(const std::filesystem::path& path, size_t count);
std::string read_input(const std::filesystem::path& path, const Progress& progress = {});

/// `bytes` unpacked if they are gzip, else as they are.
std::string unpack(std::string bytes, std::string_view origin, const Progress& progress = {});
/// As unpack(), but only the first `count` bytes, or as many as can be had.
std::string unpack_start(std::string bytes, size_t count);

/// As decode_text(), but fails on binary data.
std::string text_of_input(std::string bytes, std::string_view origin);

/// A text file, gzipped or not, as UTF-8.
std::string read_text(const std::filesystem::path& path);

/// Throws "origin:line: message".
[[noreturn]] void fail_at(std::string_view origin, size_t line, std::string_view message, Remedy remedy = {});

/// The start of `text` in quotes, for messages.
std::string excerpt(std::string_view text);

/// Lower-case letters and digits only, so that "Start Time (µs)" and "start_time_us" are the same name.
std::string plain_name(std::string_view name);
/// Whether plain_name(name) is `plain`, for an ASCII name. Allocates nothing.
bool is_named(std::string_view name, std::string_view plain);

} // namespace smscope
