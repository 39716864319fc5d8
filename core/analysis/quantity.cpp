#include "core/analysis/quantity.h"

#include "core/base/units.h"

#include <fmt/core.h>

namespace smscope {

std::string Quantity::shown() const {
    if (!number) {
        return text;
    }
    switch (unit) {
    case Unit::count:
        return format_count(static_cast<std::int64_t>(*number));
    case Unit::bytes:
        return format_bytes(static_cast<std::int64_t>(*number));
    case Unit::share:
        return format_percent(*number);
    case Unit::nanoseconds:
        return format_ticks(*number, TimeUnit::nanoseconds);
    case Unit::cycles:
        return format_ticks(*number, TimeUnit::cycles);
    case Unit::ratio:
    case Unit::text:
        break;
    }
    return fmt::format("{:.4g}", *number);
}

} // namespace smscope
