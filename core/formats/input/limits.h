#pragma once

#include <cstddef>
#include <cstdint>

namespace smscope {

// The limits on input; docs/importing.md states them.

/// For a file that is read into memory, before and after unpacking.
inline constexpr std::uint64_t max_input_bytes = 4'000'000'000;
/// Past `free_unpacked_bytes`, gzip may grow by this factor at most. Real traces stay under 50.
inline constexpr std::uint64_t max_unpack_ratio = 500;
inline constexpr std::uint64_t free_unpacked_bytes = std::uint64_t{64} << 20;
inline constexpr size_t max_json_depth = 64;
inline constexpr size_t max_csv_row_bytes = size_t{1} << 20;
/// How much of a text is searched for signs of its kind.
inline constexpr size_t sniffed_bytes = size_t{1} << 20;

/// No GPU has this much shared memory, or this many registers for a thread.
inline constexpr int max_imported_smem_bytes = 1 << 26;
inline constexpr int max_imported_registers = 4096;

/// Room that inputs keep past their end, so that simdjson can read them where they are.
inline constexpr size_t input_padding = 128;

} // namespace smscope
