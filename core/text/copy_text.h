#pragma once

#include "core/trace/copy_route.h"

#include <cstdint>
#include <optional>
#include <string>

namespace smscope {

// Each of these is empty for what is unknown.

/// "pageable to device"
std::string memory_text(const CopyRoute& route);
/// "18.4 MiB": three digits, where format_bytes() is exact.
std::string rounded_bytes_text(std::int64_t bytes);
/// "9.93 GB/s", in powers of 1,000 as data sheets have it.
std::string bandwidth_text(std::optional<double> bytes_per_second);

} // namespace smscope
