#include "core/trace/trace_json.h"

#include "core/base/error.h"
#include "core/base/json_numbers.h"
#include "core/base/note_codes.h"
#include "core/base/version.h"
#include "core/device/device_json.h"
#include "core/scenario/scenario_file.h"

namespace smscope {

// A name from a later version reads as the first entry, so that one claims the least.
// NOLINTBEGIN: the library's macro
NLOHMANN_JSON_SERIALIZE_ENUM(Source, {{Source::estimated, "estimated"},
                                      {Source::measured, "measured"},
                                      {Source::simulated, "simulated"}})
NLOHMANN_JSON_SERIALIZE_ENUM(TimeUnit, {{TimeUnit::cycles, "cycles"}, {TimeUnit::nanoseconds, "ns"}})
NLOHMANN_JSON_SERIALIZE_ENUM(BlockDetail, {{BlockDetail::unrecorded, "unrecorded"},
                                           {BlockDetail::complete, "complete"},
                                           {BlockDetail::ends_inferred, "ends_inferred"},
                                           {BlockDetail::on_demand, "on_demand"}})
NLOHMANN_JSON_SERIALIZE_ENUM(WaitReason, {{WaitReason::resources, "resources"},
                                          {WaitReason::stream_order, "stream_order"},
                                          {WaitReason::earlier_launch, "earlier_launch"},
                                          {WaitReason::higher_priority, "higher_priority"},
                                          {WaitReason::smem_config, "smem_config"}})
NLOHMANN_JSON_SERIALIZE_ENUM(ResultCheck, {{ResultCheck::unchecked, "unchecked"},
                                           {ResultCheck::right, "right"},
                                           {ResultCheck::wrong, "wrong"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Span::Kind, {{Span::Kind::range, "range"},
                                          {Span::Kind::copy, "copy"},
                                          {Span::Kind::host_wait, "host_wait"}})
// NOLINTEND

void from_json(const Json& json, SharedText& text) {
    text = json.get<std::string>();
}

namespace {

// Each field is listed once, for reading and for writing.

void list_fields(auto& shape, auto&& field, const BlockShape* /*type*/) {
    field("threads", shape.threads);
    field("regs", shape.regs);
    field("smem", shape.smem_bytes);
    field("barriers", shape.barriers);
    field("carveout", shape.carveout);
    field("smem_config", shape.smem_config);
    field("sgprs", shape.sgprs);
    field("agprs", shape.agprs);
    field("wave", shape.wave);
    field("cu_mode", shape.cu_mode);
}

void list_fields(auto& measured, auto&& field, const Measurements* /*type*/) {
    field("cupti_ns", measured.cupti_ns);
    field("probed_ns", measured.probed_ns);
    field("unprobed_ns", measured.unprobed_ns);
    field("unprobed_samples_ns", measured.unprobed_samples_ns);
    field("unprobed_regs", measured.unprobed_regs);
    field("unprobed_blocks_per_sm", measured.unprobed_blocks_per_sm);
    field("local_bytes", measured.local_bytes);
    field("result", measured.result);
    field("distorted", measured.distorted);
}

void list_fields(auto& wait, auto&& field, const Wait* /*type*/) {
    field("reason", wait.reason);
    field("start", wait.time.start);
    field("end", wait.time.end);
    field("behind", wait.behind);
}

void list_fields(auto& span, auto&& field, const Span* /*type*/) {
    field("kind", span.kind);
    field("name", span.name);
    field("start", span.time.start);
    field("end", span.time.end);
    field("device", span.device);
    field("process", span.process);
    field("track", span.track);
    field("bytes", span.bytes);
}

void list_fields(auto& launch, auto&& field, const LaunchTrace* /*type*/) {
    field("name", launch.name);
    field("source", launch.source);
    field("device", launch.device);
    field("process", launch.process);
    field("stream", launch.stream);
    field("priority", launch.priority);
    field("issued", launch.issued);
    field("start", launch.time.start);
    field("end", launch.time.end);
    field("grid", launch.grid);
    field("cluster", launch.cluster);
    field("detail", launch.detail);
    field("dropped_blocks", launch.dropped_blocks);
    field("notes", launch.notes);
}

void list_fields(auto& trace, auto&& field, const Trace* /*type*/) {
    field("title", trace.title);
    field("unit", trace.unit);
    field("processes", trace.processes);
    field("notes", trace.notes);
}

template <typename T>
void write_field(Json& object, const char* key, const T& value) {
    object[key] = value;
}

template <typename T>
void write_field(Json& object, const char* key, const std::optional<T>& value) {
    write_key(object, key, value);
}

template <typename T>
Json record_to_json(const T& value) {
    Json json = Json::object();
    list_fields(value, [&](const char* key, const auto& field) { write_field(json, key, field); }, &value);
    return json;
}

template <typename T>
void read_record(const Json& json, T& value) {
    list_fields(
        value,
        [&](const char* key, auto& field) {
            if (has_oversized_float(json, key)) {
                fail(ErrorKind::bad_input, "'{}' is not a whole number", key);
            }
            read_key(json, key, field);
        },
        &value);
}

void check_time(TimeRange time) {
    if (time.start < -max_ticks || time.end > max_ticks || time.end < time.start) {
        fail(ErrorKind::bad_input, "a time runs from {} to {}", time.start, time.end);
    }
}

} // namespace

Json metadata_to_json(const Trace& trace) {
    Json json = record_to_json(trace);
    json["blocks_are_waves"] = records_are_warps(trace);
    json["writer"] = fmt::format("smscope {}", version());
    for (const Device& device : trace.devices) {
        json["devices"].push_back(device_to_json(device));
    }
    if (trace.scenario) {
        json["scenario"] = scenario_to_json(*trace.scenario);
    }
    return json;
}

void read_metadata(const Json& json, Trace& trace) {
    read_record(json, trace);
    std::vector<Device> devices;
    for (const Json& device : json.value("devices", Json::array())) {
        devices.push_back(device_from_json(device, "a device", UnknownKeys::skip));
    }
    if (devices.size() < trace.devices.size()) {
        fail(ErrorKind::bad_input, "the list of devices shrinks");
    }
    trace.devices = std::move(devices);
    try {
        if (json.contains("scenario")) {
            trace.scenario = scenario_from_json(json["scenario"], "The trace's scenario");
        }
    } catch (const Error& error) {
        trace.notes.push_back({NoteCode::knobs_not_restored, {error.what()}});
    }
}

Json launch_trace_to_json(const LaunchTrace& launch) {
    Json json = record_to_json(launch);
    json["tags"] = launch.tags.by_key();
    if (launch.shape) {
        json["shape"] = record_to_json(*launch.shape);
    }
    if (*launch.measurements != Measurements{}) {
        json["measurements"] = record_to_json(*launch.measurements);
    }
    for (const Wait& wait : launch.waits) {
        json["waits"].push_back(record_to_json(wait));
    }
    return json;
}

LaunchTrace launch_trace_from_json(const Json& json) {
    LaunchTrace launch;
    read_record(json, launch);
    check_time(launch.time);
    check_time({launch.issued.value_or(0), launch.issued.value_or(0)});
    check_time({0, launch.dropped_blocks});
    if (json.contains("shape")) {
        read_record(json["shape"], launch.shape.emplace());
    }
    if (json.contains("measurements")) {
        read_record(json["measurements"], launch.measurements.edit());
    }
    for (const auto& [key, text] : json.value("tags", std::map<std::string, std::string>())) {
        launch.tags.set(key, text);
    }
    for (const Json& wait : json.value("waits", Json::array())) {
        read_record(wait, launch.waits.emplace_back());
        check_time(launch.waits.back().time);
    }
    return launch;
}

Json span_to_json(const Span& span) {
    return record_to_json(span);
}

Span span_from_json(const Json& json) {
    Span span;
    read_record(json, span);
    check_time(span.time);
    return span;
}

} // namespace smscope
