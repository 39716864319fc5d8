#include "core/formats/facts.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/device/catalogue.h"
#include "core/formats/decimal.h"
#include "core/formats/input.h"

#include <algorithm>

namespace smscope {
namespace {

constexpr std::int64_t most_fact_bytes = std::int64_t{1} << 26;
constexpr std::int64_t most_fact_registers = 4096;

std::optional<Dim3> shape_fact(const Facts& facts, std::string_view key) {
    const auto text = find_fact(facts, key);
    if (!text) {
        return {};
    }
    const auto shape = parse_extents(*text);
    if (!shape || shape->count() == 0) {
        fail(ErrorKind::bad_input, "{} is {}, but must be a shape such as 256 or 16x16.", key,
             excerpt(*text));
    }
    return shape;
}

std::optional<int> bytes_fact(const Facts& facts, std::string_view key) {
    const auto text = find_fact(facts, key);
    if (!text) {
        return {};
    }
    const std::int64_t bytes = parse_bytes(*text);
    if (bytes > most_fact_bytes) {
        fail(ErrorKind::bad_input, "{} is {}, which no GPU has.", key, excerpt(*text));
    }
    return static_cast<int>(bytes);
}

std::optional<int> int_fact(const Facts& facts, std::string_view key, std::int64_t least, std::int64_t most) {
    const auto value = number_fact(facts, key, least, most);
    return value ? std::optional(static_cast<int>(*value)) : std::nullopt;
}

template <typename T>
void add_fact(Facts& facts, const char* key, const T& value, bool worth_saying = true) {
    if (worth_saying) {
        facts.emplace_back(key, fmt::format("{}", value));
    }
}

void add_shape_facts(Facts& facts, const BlockShape& shape) {
    add_fact(facts, "block", to_string(shape.threads));
    add_fact(facts, "regs", shape.regs, shape.regs > 0);
    add_fact(facts, "smem", shape.smem_bytes);
    add_fact(facts, "smem_config", shape.smem_config.value_or(0), shape.smem_config.has_value());
    add_fact(facts, "carveout", shape.carveout.value_or(0), shape.carveout.has_value());
    add_fact(facts, "barriers", shape.barriers, shape.barriers > 0);
    add_fact(facts, "sgprs", shape.sgprs, shape.sgprs > 0);
    add_fact(facts, "agprs", shape.agprs, shape.agprs > 0);
    add_fact(facts, "wave", shape.wave.value_or(0), shape.wave.has_value());
    add_fact(facts, "cu_mode", 1, shape.cu_mode);
}

BlockShape shape_from_facts(const Facts& facts, Dim3 threads) {
    BlockShape shape;
    shape.threads = threads;
    shape.regs = int_fact(facts, "regs", 0, most_fact_registers).value_or(0);
    shape.smem_bytes = bytes_fact(facts, "smem").value_or(0);
    shape.smem_config = bytes_fact(facts, "smemconfig");
    // CUDA writes -1 for no preference.
    if (const auto carveout = int_fact(facts, "carveout", -1, 100); carveout >= 0) {
        shape.carveout = carveout;
    }
    shape.barriers = int_fact(facts, "barriers", 0, most_fact_registers).value_or(0);
    shape.sgprs = int_fact(facts, "sgprs", 0, most_fact_registers).value_or(0);
    shape.agprs = int_fact(facts, "agprs", 0, most_fact_registers).value_or(0);
    shape.wave = int_fact(facts, "wave", 32, 64);
    shape.cu_mode = int_fact(facts, "cumode", 0, 1) == 1;
    return shape;
}

} // namespace

Facts parse_facts(std::string_view text) {
    Facts facts;
    for (size_t equals = 0; (equals = text.find('=')) != std::string_view::npos;) {
        const std::string_view key = trim(text.substr(0, equals));
        text.remove_prefix(equals + 1);
        // A value runs to the last space before the next key, so that "smem=48 KiB" reads whole.
        const size_t next = is_named(key, "name") ? std::string_view::npos : text.find('=');
        const size_t end =
            std::min(next == std::string_view::npos ? next : text.rfind(' ', next), text.size());
        facts.emplace_back(key, trim(text.substr(0, end)));
        text.remove_prefix(end);
    }
    return facts;
}

std::string facts_text(const Facts& facts) {
    std::string text;
    for (const auto& [key, value] : facts) {
        text += fmt::format("{}{}={}", text.empty() ? "" : " ", key, value);
    }
    return text;
}

std::optional<std::string_view> find_fact(const Facts& facts, std::string_view key) {
    for (const auto& [name, value] : facts) {
        if (is_named(name, key) && !value.empty()) {
            return value;
        }
    }
    return {};
}

std::optional<std::int64_t> number_fact(const Facts& facts, std::string_view key, std::int64_t least,
                                        std::int64_t most) {
    const auto text = find_fact(facts, key);
    if (!text) {
        return {};
    }
    const auto number = parse_scaled(*text, 0);
    if (!number || !number->exact || number->value < least || number->value > most) {
        fail(ErrorKind::bad_input, "{} is {}, but must be a whole number from {} to {}.", key, excerpt(*text),
             least, most);
    }
    return number->value;
}

Facts launch_facts(const LaunchTrace& launch) {
    Facts facts;
    add_fact(facts, "grid", to_string(launch.grid.value_or(Dim3{})), launch.grid.has_value());
    if (launch.shape) {
        add_shape_facts(facts, *launch.shape);
    }
    add_fact(facts, "cluster", to_string(launch.cluster), launch.cluster.count() > 1);
    add_fact(facts, "stream", launch.stream);
    add_fact(facts, "priority", launch.priority, launch.priority != 0);
    add_fact(facts, "issued", launch.issued.value_or(0), launch.issued.has_value());
    add_fact(facts, "dropped", launch.dropped_blocks, launch.dropped_blocks > 0);
    add_fact(facts, "ends", "inferred", launch.detail == BlockDetail::ends_inferred);
    add_fact(facts, "distorted", 1, launch.measurements->distorted);
    return facts;
}

void apply_launch_facts(const Facts& facts, LaunchTrace& launch) {
    constexpr std::int64_t most = max_imported_number;
    if (const auto grid = shape_fact(facts, "grid")) {
        launch.grid = grid;
    }
    if (const auto threads = shape_fact(facts, "block")) {
        launch.shape = shape_from_facts(facts, *threads);
    }
    launch.cluster = shape_fact(facts, "cluster").value_or(launch.cluster);
    launch.device = int_fact(facts, "device", 0, max_sm_count).value_or(launch.device);
    launch.stream = number_fact(facts, "stream", -most, most).value_or(launch.stream);
    launch.priority = int_fact(facts, "priority", INT32_MIN, INT32_MAX).value_or(launch.priority);
    if (const auto issued = number_fact(facts, "issued", -most, most)) {
        launch.issued = issued;
    }
    launch.dropped_blocks = number_fact(facts, "dropped", 0, most).value_or(launch.dropped_blocks);
    if (int_fact(facts, "distorted", 0, 1) == 1) {
        launch.measurements.edit().distorted = true;
    }
    if (const auto source = find_fact(facts, "source")) {
        launch.source = parse_source(*source);
    }
    if (is_named(find_fact(facts, "ends").value_or(""), "inferred")) {
        launch.detail = BlockDetail::ends_inferred;
    }
}

Facts device_facts(const Trace& trace, size_t device) {
    const Device& gpu = trace.devices.at(device);
    std::string labels = join(gpu.sm_labels, "|");
    std::ranges::replace(labels, ' ', '_');
    Facts facts;
    add_fact(facts, "index", device);
    add_fact(facts, "arch", gpu.arch.name, gpu.arch.known());
    add_fact(facts, "vendor", "amd", gpu.arch.vendor == Vendor::amd);
    add_fact(facts, "sms", gpu.sm_count, gpu.sm_count > 0);
    add_fact(facts, "gpu", gpu.gpu_index.value_or(0), gpu.gpu_index.has_value());
    add_fact(facts, "clock_mhz", gpu.clock_mhz, gpu.clock_mhz > 0 && trace.unit == TimeUnit::nanoseconds);
    add_fact(facts, "shared_clock", 1, trace.unit == TimeUnit::cycles);
    add_fact(facts, "waves", 1, records_are_warps(trace));
    add_fact(facts, "labels", labels, !labels.empty());
    add_fact(facts, "name", gpu.name);
    return facts;
}

Device device_from_facts(const Facts& facts) {
    const int sms = int_fact(facts, "sms", 0, max_sm_count).value_or(0);
    Device device = unknown_device();
    const std::string name(find_fact(facts, "name").value_or(device.name));
    if (const auto arch = find_fact(facts, "arch")) {
        device = describe_device(name, to_lower(*arch), sms);
    }
    device.name = name;
    device.sm_count = sms > 0 ? sms : device.sm_count;
    device.gpu_index = int_fact(facts, "gpu", 0, max_sm_count);
    if (is_named(find_fact(facts, "vendor").value_or(""), "amd")) {
        device.arch.vendor = Vendor::amd;
    }
    if (const auto mhz = parse_number(find_fact(facts, "clockmhz").value_or("")); mhz >= 1.0 && mhz < 1e6) {
        device.clock_mhz = *mhz;
    }
    if (const auto labels = find_fact(facts, "labels")) {
        device.sm_labels.clear();
        for (const std::string_view label : split(*labels, '|')) {
            std::ranges::replace(device.sm_labels.emplace_back(label), '_', ' ');
        }
        device.sm_labels.resize(static_cast<size_t>(device.sm_count));
    }
    return device;
}

std::optional<Dim3> parse_extents(std::string_view text, std::uint32_t missing) {
    constexpr std::string_view separators = "[]()\"xX, \t\r\n";
    std::array extents{missing, missing, missing};
    size_t count = 0;
    for (size_t at = text.find_first_not_of(separators); at != std::string_view::npos;) {
        const size_t end = text.find_first_of(separators, at);
        const auto number = parse_scaled(text.substr(at, end - at), 0);
        if (count == extents.size() || !number || !number->exact || number->value < 0 ||
            number->value > UINT32_MAX) {
            return {};
        }
        extents[count++] = static_cast<std::uint32_t>(number->value);
        at = text.find_first_not_of(separators, end);
    }
    return count > 0 ? std::optional(Dim3{extents[0], extents[1], extents[2]}) : std::nullopt;
}

Source parse_source(std::string_view text) {
    for (const Source source : {Source::measured, Source::simulated, Source::estimated}) {
        if (is_named(text, to_string(source))) {
            return source;
        }
    }
    fail(ErrorKind::bad_input, "source is {}, but must be measured, simulated or estimated.", excerpt(text));
}

Device unknown_device() {
    Device device;
    device.name = "Unknown GPU";
    return device;
}

} // namespace smscope
