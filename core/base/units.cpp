#include "core/base/units.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>

namespace smscope {
namespace {

struct UnitScale {
    std::string_view unit;
    double scale;
};

std::optional<double> parse_with_unit(std::string_view text, std::initializer_list<UnitScale> units) {
    const std::string lower = to_lower(trim(text));
    for (const auto& [unit, scale] : units) {
        if (lower.ends_with(unit)) {
            if (const auto number =
                    parse_number(std::string_view(lower).substr(0, lower.size() - unit.size()))) {
                return *number * scale;
            }
        }
    }
    return std::nullopt;
}

} // namespace

std::int64_t parse_bytes(std::string_view text) {
    constexpr double kib = 1024;
    constexpr double mib = kib * kib;
    constexpr double gib = kib * mib;
    const auto bytes = parse_with_unit(text, {{"", 1},
                                              {"b", 1},
                                              {"bytes", 1},
                                              {"k", kib},
                                              {"kb", kib},
                                              {"kib", kib},
                                              {"m", mib},
                                              {"mb", mib},
                                              {"mib", mib},
                                              {"g", gib},
                                              {"gb", gib},
                                              {"gib", gib}});
    if (!bytes || *bytes < 0 || *bytes > 1e18 || *bytes != std::floor(*bytes)) {
        fail(ErrorKind::bad_input, "'{}' is not a size: give whole bytes, as in 49152, 48K or 48 KiB.", text);
    }
    return static_cast<std::int64_t>(*bytes);
}

double parse_time_ns(std::string_view text) {
    if (parse_number(text) == 0.0) {
        return 0;
    }
    // The micro sign and the Greek letter look alike, and keyboards give either.
    const auto ns = parse_with_unit(
        text, {{"ns", 1}, {"us", 1e3}, {"\u00b5s", 1e3}, {"\u03bcs", 1e3}, {"ms", 1e6}, {"s", 1e9}});
    if (!ns || !std::isfinite(*ns)) {
        fail(ErrorKind::bad_input,
             "'{}' is not a time: give a number and a unit, as in 300ns, 10us or 1.5ms.", text);
    }
    return *ns;
}

std::string format_count(std::int64_t count) {
    std::string digits = std::to_string(count);
    const size_t sign = count < 0 ? 1 : 0;
    for (size_t end = digits.size(); end > sign + 3; end -= 3) {
        digits.insert(end - 3, ",");
    }
    return digits;
}

std::string format_count(std::int64_t count, std::string_view noun) {
    const std::string_view plural = noun.ends_with("ch") ? "es" : "s";
    return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : plural);
}

std::string format_bytes(std::int64_t bytes) {
    int shift = 30;
    for (const char* unit : {"GiB", "MiB", "KiB"}) {
        if (bytes != 0 && bytes % (std::int64_t{1} << shift) == 0) {
            return fmt::format("{} {}", format_count(bytes >> shift), unit);
        }
        shift -= 10;
    }
    return format_count(bytes) + " B";
}

std::string format_ns(double ns) {
    if (std::abs(ns) < 999.5) {
        return fmt::format("{:.0f} ns", ns);
    }
    double value = std::round(ns) / 1000;
    const char* unit = "µs";
    for (const char* larger : {"ms", "s"}) {
        if (std::abs(value) >= 999.95) {
            value /= 1000;
            unit = larger;
        }
    }
    return std::abs(value) < 9999.5 ? fmt::format("{:.4g} {}", value, unit)
                                    : fmt::format("{:.0f} {}", value, unit);
}

std::string format_percent(double fraction) {
    const double percent = 100 * fraction;
    return percent > 0 && percent < 0.95 ? fmt::format("{:.1f}%", percent) : fmt::format("{:.0f}%", percent);
}

} // namespace smscope
