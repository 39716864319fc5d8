#include "core/text/copy_text.h"

#include <fmt/core.h>

#include <array>

namespace smscope {
namespace {

std::string in_largest_unit(double amount, double step, const std::array<const char*, 5>& units) {
    size_t unit = 0;
    for (; amount >= 999.5 && unit + 1 < units.size(); ++unit) {
        amount /= step;
    }
    return fmt::format("{:.3g} {}", amount, units[unit]);
}

} // namespace

std::string memory_text(const CopyRoute& route) {
    if (route.from == MemoryKind::unknown) {
        return std::string(to_string(route.to));
    }
    if (route.to == MemoryKind::unknown || route.to == route.from) {
        return std::string(to_string(route.from));
    }
    return fmt::format("{} to {}", to_string(route.from), to_string(route.to));
}

std::string rounded_bytes_text(std::int64_t bytes) {
    return bytes > 0 ? in_largest_unit(static_cast<double>(bytes), 1024, {"B", "KiB", "MiB", "GiB", "TiB"})
                     : "";
}

std::string bandwidth_text(std::optional<double> bytes_per_second) {
    return bytes_per_second
               ? in_largest_unit(*bytes_per_second, 1000, {"B/s", "kB/s", "MB/s", "GB/s", "TB/s"})
               : "";
}

} // namespace smscope
