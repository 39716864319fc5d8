#include "core/device/device_json.h"

#include "core/base/error.h"
#include "core/base/json_numbers.h"
#include "core/device/catalogue.h"

#include <algorithm>
#include <set>

namespace smscope {

// NOLINTBEGIN: the library's macro
NLOHMANN_JSON_SERIALIZE_ENUM(Vendor, {{Vendor::nvidia, "nvidia"},
                                      {Vendor::amd, "amd"},
                                      {Vendor::other, "other"},
                                      {Vendor::processor, "processor"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Architecture::Agprs, {{Architecture::Agprs::none, "none"},
                                                   {Architecture::Agprs::separate, "separate"},
                                                   {Architecture::Agprs::unified, "unified"}})
// NOLINTEND

namespace {

// Each field is listed once, for reading and for writing.

constexpr auto architecture_fields = [](auto& arch, auto&& field) {
    field("name", arch.name);
    field("vendor", arch.vendor);
    field("warp_size", arch.warp_size);
    field("max_threads_per_block", arch.max_threads_per_block);
    field("max_warps", arch.max_warps);
    field("max_blocks", arch.max_blocks);
    field("partitions", arch.partitions);
    field("registers", arch.registers);
    field("max_registers_per_block", arch.max_registers_per_block);
    field("max_registers_per_thread", arch.max_registers_per_thread);
    field("register_unit", arch.register_unit);
    field("registers_by_block", arch.registers_by_block);
    field("launch_check_partitions", arch.launch_check_partitions);
    field("smem_configs", arch.smem_configs);
    field("max_smem_per_block", arch.max_smem_per_block);
    field("smem_unit", arch.smem_unit);
    field("smem_reserved", arch.smem_reserved);
    field("barriers", arch.barriers);
    field("max_cluster", arch.max_cluster);
    field("max_clustered_blocks", arch.max_clustered_blocks);
    field("agprs", arch.agprs);
    field("sgpr_steps", arch.sgpr_steps);
    field("max_sgprs", arch.max_sgprs);
    field("has_wgp", arch.has_wgp);
};

constexpr auto scheduling_fields = [](auto& scheduling, auto&& field) {
    field("refill_ns", scheduling.refill_ns);
    field("start_interval_ns", scheduling.start_interval_ns);
    field("stream_gap_ns", scheduling.stream_gap_ns);
    field("block_overhead_ns", scheduling.block_overhead_ns);
    field("cluster_refill_ns", scheduling.cluster_refill_ns);
    field("checked", scheduling.checked);
};

constexpr auto device_fields = [](auto& device, auto&& field) {
    field("id", device.id);
    field("name", device.name);
    field("sms", device.sm_count);
    field("clock_mhz", device.clock_mhz);
    field("gpcs", device.gpcs);
    field("cluster_groups", device.cluster_groups);
    field("sm_labels", device.sm_labels);
    field("driver", device.driver);
    field("source", device.source);
};

template <typename T, typename Fields>
Json fields_to_json(const T& value, Fields fields) {
    Json json = Json::object();
    fields(value, [&](const char* key, const auto& field) { json[key] = field; });
    return json;
}

template <typename Field>
const char* values_taken_by() {
    if constexpr (std::is_same_v<Field, Vendor>) {
        return R"("nvidia" or "amd")";
    } else if constexpr (std::is_same_v<Field, Architecture::Agprs>) {
        return R"("none", "separate" or "unified")";
    } else if constexpr (std::is_same_v<Field, bool>) {
        return "true or false";
    } else if constexpr (std::is_arithmetic_v<Field>) {
        return std::is_integral_v<Field> ? "a whole number, without quotes" : "a number, without quotes";
    } else {
        return std::is_same_v<Field, std::string> ? "text in quotes" : "a list";
    }
}

/// Leaves `field` alone when the key is absent or null.
template <typename Field>
void read_field(const Json& json, const char* key, Field& field, std::string_view place,
                UnknownKeys unknown) {
    if (has_oversized_float(json, key)) {
        fail(ErrorKind::bad_input, "{}: '{}' is far too large.", place, key);
    }
    const auto refuse = [&] {
        fail(ErrorKind::bad_input, "{}: '{}' cannot be {:.40}; it takes {}.", place, key,
             dump_json(json[key]), values_taken_by<Field>());
    };
    try {
        read_key(json, key, field);
    } catch (const Json::exception&) {
        refuse();
    }
    // The library would read 1.5 as 1, and a misspelt choice as the first one.
    const bool is_given = json.contains(key) && !json[key].is_null();
    if (unknown == UnknownKeys::reject && is_given && json[key] != Json(field)) {
        refuse();
    }
}

template <typename T, typename Fields>
void read_fields(const Json& json, T& value, Fields fields, std::vector<std::string> other_keys,
                 std::string_view place, UnknownKeys unknown) {
    fields(value, [&](const char* key, auto& field) {
        other_keys.emplace_back(key);
        read_field(json, key, field, place, unknown);
    });
    if (unknown == UnknownKeys::reject || !json.is_object()) {
        reject_unknown_keys(json, other_keys, place);
    }
}

void require_range(double value, double least, double most, std::string_view key, std::string_view place) {
    if (!(value >= least && value <= most)) {
        fail(ErrorKind::bad_input, "{}: '{}' must be from {} to {}, not {}.", place, key, least, most, value);
    }
}

/// The bounds keep the occupancy arithmetic free of overflow and of division by zero.
void check_architecture(const Architecture& arch, std::string_view place) {
    constexpr int large = 1 << 24;
    require_range(arch.warp_size, 1, 256, "warp_size", place);
    require_range(arch.max_warps, 0, 1024, "max_warps", place);
    if (!arch.known()) {
        return;
    }
    require_range(arch.max_threads_per_block, 1, 8192, "max_threads_per_block", place);
    require_range(arch.max_blocks, 1, 1024, "max_blocks", place);
    require_range(arch.partitions, arch.has_wgp ? 2 : 1, std::min(16, arch.max_warps), "partitions", place);
    require_range(arch.launch_check_partitions, 0, 16, "launch_check_partitions", place);
    require_range(arch.registers, 1, large, "registers", place);
    require_range(arch.max_registers_per_block, 0, large, "max_registers_per_block", place);
    require_range(arch.max_registers_per_thread, 1, 1024, "max_registers_per_thread", place);
    require_range(arch.register_unit, 1, 8192, "register_unit", place);
    require_range(arch.smem_unit, 1, 65536, "smem_unit", place);
    require_range(arch.smem_reserved, 0, 65536, "smem_reserved", place);
    require_range(arch.barriers, 0, 4096, "barriers", place);
    require_range(arch.max_cluster, 1, 256, "max_cluster", place);
    require_range(arch.max_clustered_blocks, 0, 1024, "max_clustered_blocks", place);
    require_range(arch.max_sgprs, 0, 1024, "max_sgprs", place);
    if (arch.smem_configs.empty() || !std::ranges::is_sorted(arch.smem_configs)) {
        fail(ErrorKind::bad_input, "{}: 'smem_configs' must list at least one size, in ascending order.",
             place);
    }
    require_range(arch.smem_configs.front(), 0, large, "smem_configs", place);
    require_range(arch.max_smem(), 1, large, "smem_configs", place);
    require_range(arch.max_smem_per_block, 0, arch.max_smem(), "max_smem_per_block", place);
}

void check_sm_groups(const std::vector<std::vector<int>>& groups, std::string_view key,
                     std::string_view place) {
    std::set<int> seen;
    for (const auto& group : groups) {
        for (const int sm : group) {
            require_range(sm, 0, max_sm_count - 1, key, place);
            if (!seen.insert(sm).second) {
                fail(ErrorKind::bad_input, "{}: '{}' lists SM {} twice.", place, key, sm);
            }
        }
    }
}

Architecture named_architecture(const Json& name, std::string_view place) {
    const Architecture* arch = find_architecture(text_of(name));
    if (arch == nullptr) {
        fail(ErrorKind::bad_input, Remedy{Remedy::Action::list_devices}, "{}: unknown architecture '{}'.",
             place, text_of(name));
    }
    return *arch;
}

} // namespace

Json device_to_json(const Device& device) {
    Json json = fields_to_json(device, device_fields);
    json["architecture"] = fields_to_json(device.arch, architecture_fields);
    json["scheduling"] = fields_to_json(device.scheduling, scheduling_fields);
    write_key(json, "gpu", device.gpu_index);
    return json;
}

Architecture architecture_from_json(const Json& json, Architecture base, std::string_view place,
                                    UnknownKeys unknown) {
    read_fields(json, base, architecture_fields, {"like", "source"}, place, unknown);
    check_architecture(base, place);
    return base;
}

Device device_from_json(const Json& json, std::string_view place, UnknownKeys unknown,
                        const Scheduling& timing) {
    Device device;
    read_fields(json, device, device_fields, {"architecture", "scheduling", "gpu"}, place, unknown);
    if (json.contains("gpu") && json["gpu"].is_number_integer()) {
        device.gpu_index = json["gpu"].get<int>();
    }
    const Json arch = json.value("architecture", Json::object());
    if (arch.is_object()) {
        device.arch = architecture_from_json(
            arch, arch.contains("like") ? named_architecture(arch["like"], place) : Architecture{},
            fmt::format("{}: architecture", place), unknown);
    } else {
        device.arch = named_architecture(arch, place);
    }
    device.scheduling = timing;
    read_fields(json.value("scheduling", Json::object()), device.scheduling, scheduling_fields, {},
                fmt::format("{}: scheduling", place), unknown);
    scheduling_fields(device.scheduling,
                      [&](const char* key, double ns) { require_range(ns, 0, 1e9, key, place); });
    require_range(device.sm_count, 0, max_sm_count, "sms", place);
    require_range(device.clock_mhz, 0, 1e6, "clock_mhz", place);
    check_sm_groups(device.gpcs, "gpcs", place);
    check_sm_groups(device.cluster_groups, "cluster_groups", place);
    return device;
}

} // namespace smscope
