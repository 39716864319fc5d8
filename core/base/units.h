#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace smscope {

/// Reads "49152", "48K", "48 KiB" or "48 kB"; K, M and G are powers of 1024, as in CUDA's documents.
std::int64_t parse_bytes(std::string_view text);
/// Reads "10us", "1.5 ms", "2 µs", "300ns" or "1s". The unit is required, except for zero.
double parse_time_ns(std::string_view text);

/// "1,188"
std::string format_count(std::int64_t count);
/// "1 block", "1,188 blocks"
std::string format_count(std::int64_t count, std::string_view noun);
/// "44,000 B", or "48 KiB" when that is exact.
std::string format_bytes(std::int64_t bytes);
/// "207.4 µs": four significant digits.
std::string format_ns(double ns);
/// "31%"
std::string format_percent(double fraction);

} // namespace smscope
