#include "core/scenario/launch_keys.h"

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/scenario/resolve_launch.h"

#include <algorithm>
#include <cmath>

namespace smscope {
namespace {

constexpr int largest_count = 1 << 30;
constexpr double longest_us = 3600e6;

template <int Least, int Most>
int whole_from_text(std::string_view text) {
    return static_cast<int>(parse_whole(text, Least, Most));
}

int bytes_from_text(std::string_view text) {
    return static_cast<int>(parse_whole(std::to_string(parse_bytes(text)), 0, largest_count));
}

double microseconds_from_text(std::string_view text) {
    const auto plain = parse_number(text);
    const double us = plain ? *plain : parse_time_ns(text) / 1000;
    if (us < 0 || us > longest_us) {
        fail(ErrorKind::bad_input, "'{}' must be from 0 µs to an hour.", text);
    }
    return us;
}

bool flag_from_text(std::string_view text) {
    const std::string lower = to_lower(text);
    if (lower != "true" && lower != "false" && lower != "1" && lower != "0") {
        fail(ErrorKind::bad_input, "'{}' must be true or false.", text);
    }
    return lower == "true" || lower == "1";
}

int wave_from_text(std::string_view text) {
    if (text != "32" && text != "64") {
        fail(ErrorKind::bad_input, "'{}' must be 32 or 64.", text);
    }
    return text == "32" ? 32 : 64;
}

std::int64_t size_from_text(std::string_view text) {
    return parse_whole(text, 1, std::int64_t{1} << 40);
}

std::string string_from_text(std::string_view text) {
    return std::string(text);
}

/// The field that `Member` names, whether it belongs to the launch or to its block.
template <auto Member, typename L>
auto& field_of(L& launch) {
    if constexpr (requires { launch.*Member; }) {
        return launch.*Member;
    } else {
        return launch.block.*Member;
    }
}

template <typename T>
Json field_to_json(const T& value) {
    return value;
}

template <typename T>
Json field_to_json(const std::optional<T>& value) {
    return json_or_null(value);
}

Json field_to_json(const Workload& workload) {
    return to_string(workload);
}

template <auto Member, auto Parse>
LaunchKey key_for(const char* name) {
    return {name,
            [](Launch& launch, std::string_view text) {
                if (text.empty()) {
                    const Launch defaults;
                    field_of<Member>(launch) = field_of<Member>(defaults);
                } else {
                    field_of<Member>(launch) = Parse(text);
                }
            },
            [](const Launch& launch) { return field_to_json(field_of<Member>(launch)); }};
}

} // namespace

std::int64_t parse_whole(std::string_view text, std::int64_t least, std::int64_t most) {
    const auto number = parse_number(text);
    if (!number || *number != std::floor(*number) || *number < static_cast<double>(least) ||
        *number > static_cast<double>(most)) {
        fail(ErrorKind::bad_input, "'{}' must be a whole number from {} to {}.", text, format_count(least),
             format_count(most));
    }
    return static_cast<std::int64_t>(*number);
}

const std::vector<LaunchKey>& launch_keys() {
    constexpr auto count = whole_from_text<0, largest_count>;
    static const std::vector<LaunchKey> keys{
        key_for<&Launch::name, string_from_text>("name"),
        key_for<&Launch::workload, parse_workload>("workload"),
        key_for<&Launch::variant, string_from_text>("variant"),
        key_for<&Launch::size, size_from_text>("size"),
        key_for<&Launch::tile, whole_from_text<1, 1 << 20>>("tile"),
        key_for<&Launch::kernel, string_from_text>("kernel"),
        key_for<&Launch::grid, parse_dim3>("grid"),
        key_for<&BlockShape::threads, parse_dim3>("block"),
        key_for<&BlockShape::regs, count>("regs"),
        key_for<&BlockShape::smem_bytes, bytes_from_text>("smem"),
        key_for<&BlockShape::carveout, whole_from_text<0, 100>>("carveout"),
        key_for<&BlockShape::smem_config, bytes_from_text>("smem_config"),
        key_for<&BlockShape::barriers, whole_from_text<0, max_barriers_per_block>>("barriers"),
        key_for<&BlockShape::sgprs, count>("sgprs"),
        key_for<&BlockShape::agprs, whole_from_text<0, max_agprs>>("agprs"),
        key_for<&BlockShape::wave, wave_from_text>("wave"),
        key_for<&BlockShape::cu_mode, flag_from_text>("cu_mode"),
        key_for<&Launch::cluster, parse_dim3>("cluster"),
        key_for<&Launch::duration_us, microseconds_from_text>("duration_us"),
        key_for<&Launch::jitter_us, microseconds_from_text>("jitter_us"),
        key_for<&Launch::early_exit, flag_from_text>("early_exit"),
        key_for<&Launch::stream, count>("stream"),
        key_for<&Launch::priority, whole_from_text<-100, 100>>("priority"),
        key_for<&Launch::at_us, microseconds_from_text>("at_us"),
    };
    return keys;
}

std::vector<std::string> launch_key_names() {
    std::vector<std::string> names;
    for (const LaunchKey& key : launch_keys()) {
        names.emplace_back(key.name);
    }
    return names;
}

const LaunchKey* find_launch_key(std::string_view name) {
    const auto found =
        std::ranges::find_if(launch_keys(), [&](const LaunchKey& key) { return name == key.name; });
    return found != launch_keys().end() ? &*found : nullptr;
}

} // namespace smscope
