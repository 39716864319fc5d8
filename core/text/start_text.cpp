#include "core/text/start_text.h"

#include "core/base/units.h"

#include <algorithm>
#include <cmath>

namespace smscope {

std::string start_text(TimeRange time, TimeUnit unit) {
    const auto start = static_cast<double>(time.start);
    const double length = std::max(1000.0, static_cast<double>(time.length()));
    if (unit != TimeUnit::nanoseconds || start < 1e6 || start < 100 * length) {
        return format_ticks(start, unit);
    }
    const bool in_seconds = start >= 1e9;
    const double unit_ns = in_seconds ? 1e9 : 1e6;
    const int decimals = static_cast<int>(std::ceil(std::log10(10 * unit_ns / length)));
    return fmt::format("{:.{}f} {}", start / unit_ns, std::max(decimals, 0), in_seconds ? "s" : "ms");
}

} // namespace smscope
