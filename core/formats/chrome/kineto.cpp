#include "core/formats/chrome/kineto.h"

#include "core/base/note_codes.h"
#include "core/base/text.h"
#include "core/device/catalogue.h"
#include "core/formats/input/limits.h"
#include "core/formats/input/numbers.h"

#include <algorithm>
#include <cmath>

namespace smscope {
namespace {

std::int64_t kineto_id(const ChromeEvent& event, std::string_view key) {
    return event.number({key}, -max_imported_number, max_imported_number).value_or(Profile::no_id);
}

TimeRange forward_time(const ChromeEvent& event) {
    const TimeRange time = event.time();
    if (time.end < time.start) {
        event.fail_here(fmt::format("{} ends before it starts.", excerpt(event.name)));
    }
    return time;
}

/// Kineto leaves a negative duration on a host event that was still open when it stopped.
TimeRange host_time(const ChromeEvent& event) {
    const TimeRange time = event.time();
    return {time.start, std::max(time.start, time.end)};
}

/// "[[8, 3], []]", however the JSON was laid out.
std::string tidy_shapes(std::string_view json) {
    std::string shapes;
    for (const char letter : json) {
        if (std::string_view(" \t\r\n\"").find(letter) == std::string_view::npos) {
            shapes += letter;
            shapes += letter == ',' ? " " : "";
        }
    }
    return shapes == "[]" ? "" : shapes;
}

} // namespace

void KinetoReader::read_member(std::string_view key, JsonValue& value, ChromeEvent& scratch) {
    if ((is_named(key, "deviceproperties") || is_named(key, "computeproperties")) && value.is_array()) {
        value.each_element([&](JsonValue& properties) {
            scratch.read_as_arguments(properties);
            read_device(scratch);
        });
    } else if (is_named(key, "basetimenanoseconds")) {
        base_ns_ = value.number("baseTimeNanoseconds");
    } else if (is_named(key, "distributedinfo") && value.is_object()) {
        scratch.read_as_arguments(value);
        rank_ = scratch.number({"rank"}, INT32_MIN, INT32_MAX);
    }
}

void KinetoReader::read_device(const ChromeEvent& properties) {
    const std::string_view given = properties.text({"name"});
    const std::string name = given.empty() ? unknown_device().name : std::string(given);
    const int sms = properties.count({"numsms", "multiprocessorcount"}, max_sm_count);
    const std::string_view gfx = properties.text({"gcnarchname"});
    // AMD's runtime claims a CUDA compute capability, which must not be believed.
    const bool amd = properties.count({"warpsize"}, 1024) == 64 || !gfx.empty() || name.starts_with("AMD") ||
                     name.find("Radeon") != std::string::npos;
    const std::string arch = amd ? std::string(gfx.substr(0, gfx.find(':')))
                                 : fmt::format("sm_{}{}", properties.count({"computemajor", "major"}, 1000),
                                               properties.count({"computeminor", "minor"}, 1000));
    Device device = describe_device(name, arch, sms);
    if (amd && !device.arch.known()) {
        // The product's name still tells the architecture: "AMD Instinct MI300X".
        const std::vector<std::string_view> words = split(name, ' ');
        for (const Device& product : catalogue()) {
            if (std::ranges::any_of(words,
                                    [&](std::string_view word) { return is_named(word, product.id); })) {
                device = describe_device(name, product.arch.name, sms);
            }
        }
    }
    if (amd) {
        device.arch.vendor = Vendor::amd;
    }
    profile_.devices[properties.number({"id"}, 0, max_sm_count).value_or(std::ssize(profile_.devices))] =
        device;
}

std::int64_t KinetoReader::track_number(std::string_view id) {
    // Old traces write "stream 7". A track with only a name gets a negative number of its own.
    const auto number = parse_scaled(id.substr(id.rfind(' ') + 1), 0);
    return number ? number->value : -std::int64_t{profile_.texts.id_of(id)};
}

std::int64_t KinetoReader::device_of(const ChromeEvent& event) {
    const auto device = event.number({"device"}, 0, max_sm_count);
    return device ? *device : std::clamp<std::int64_t>(track_number(event.pid), 0, max_sm_count);
}

std::int64_t KinetoReader::stream_of(const ChromeEvent& event) {
    // HIP writes a stream's address.
    const auto stream = parse_scaled(event.text({"stream"}), 0);
    return stream ? stream->value : track_number(event.tid);
}

Profile::Range KinetoReader::range_of(const ChromeEvent& event) {
    return {.time = host_time(event),
            .thread = track_number(event.tid),
            .external = kineto_id(event, "externalid"),
            .name = profile_.texts.id_of(event.name),
            .input_shapes = profile_.texts.id_of(tidy_shapes(event.text({"inputdims"})))};
}

void KinetoReader::read_kernel(const ChromeEvent& event) {
    Profile::Kernel& kernel = profile_.kernels.emplace_back();
    kernel.time = forward_time(event);
    kernel.name = profile_.texts.id_of(event.name);
    kernel.device = device_of(event);
    kernel.stream = stream_of(event);
    kernel.correlation = kineto_id(event, "correlation");
    kernel.external = kineto_id(event, "externalid");
    kernel.grid = event.shape("grid");
    kernel.threads = event.shape("block");
    kernel.cluster = event.shape("cluster").value_or(Dim3{});
    kernel.regs = event.count({"registersperthread"}, max_imported_registers);
    kernel.smem_bytes = event.count({"sharedmemory"}, max_imported_smem_bytes);
    // "blocks per SM" is the grid over the SM count, so a large one gives the count away.
    if (kernel.grid && !implied_sms_.contains(kernel.device)) {
        if (const auto per_sm = parse_number(event.text({"blockspersm"})); per_sm >= 1.0) {
            const double sms = std::min<double>(double(kernel.grid->count()) / *per_sm, max_sm_count);
            implied_sms_[kernel.device] = static_cast<int>(std::lround(sms));
        }
    }
}

void KinetoReader::read_call(const ChromeEvent& event) {
    const std::int64_t correlation = kineto_id(event, "correlation");
    profile_.add_call(
        event.name,
        {.time = host_time(event), .thread = track_number(event.tid), .correlation = correlation});
    if (host_pid_.empty()) {
        host_pid_ = event.pid;
    }
    // HIP's other launch calls may count their grid in work-items.
    if (event.name == "hipLaunchKernel") {
        if (const auto grid = event.shape("grid"), threads = event.shape("block"); grid && threads) {
            call_shapes_[correlation] = {*grid, *threads,
                                         event.count({"sharedmemory"}, max_imported_smem_bytes)};
        }
    }
}

void KinetoReader::read_slice(const ChromeEvent& event) {
    const auto is = [&](std::initializer_list<std::string_view> names) {
        return std::ranges::any_of(names,
                                   [&](std::string_view name) { return is_named(event.category, name); });
    };
    if (is({"kernel"})) {
        read_kernel(event);
    } else if (is({"cudaruntime", "cudadriver", "runtime"})) {
        read_call(event);
    } else if (is({"cpuop", "operator"})) {
        // Old traces have one category for operators and the profiler's steps.
        if (event.name.starts_with("ProfilerStep#")) {
            profile_.ranges.push_back(range_of(event));
        } else {
            profile_.operators.push_back(range_of(event));
        }
    } else if (is({"userannotation"})) {
        profile_.ranges.push_back(range_of(event));
    } else if (is({"gpuuserannotation"})) {
        profile_.stream_ranges.emplace_back(range_of(event)).process = device_of(event);
    } else if (is({"gpumemcpy", "gpumemset", "memcpy", "memset"})) {
        profile_.spans.push_back({.kind = Span::Kind::copy,
                                  .name = profile_.texts.shared(event.name),
                                  .time = forward_time(event),
                                  .device = static_cast<int>(device_of(event)),
                                  .track = stream_of(event),
                                  .bytes = event.number({"bytes"}, 0, max_imported_number).value_or(0)});
    } else if (is({"overhead"})) {
        profile_.spans.push_back({.kind = Span::Kind::host_wait,
                                  .name = fmt::format("{} (the profiler's own work)", event.name),
                                  .time = host_time(event)});
    }
}

/// Puts times on the wall clock, which the ranks of a distributed job share.
void KinetoReader::shift_to_base() {
    const auto shift = [&](auto& items) {
        for (auto& item : items) {
            item.time = {std::clamp(item.time.start + base_ns_, -max_imported_number, max_imported_number),
                         std::clamp(item.time.end + base_ns_, -max_imported_number, max_imported_number)};
        }
    };
    shift(profile_.kernels);
    shift(profile_.calls);
    shift(profile_.operators);
    shift(profile_.ranges);
    shift(profile_.stream_ranges);
    shift(profile_.spans);
}

Profile KinetoReader::finish() {
    shift_to_base();
    bool shapes_from_calls = false;
    for (Profile::Kernel& kernel : profile_.kernels) {
        if (const auto found = call_shapes_.find(kernel.correlation);
            !kernel.grid && found != call_shapes_.end()) {
            kernel.grid = found->second.grid;
            kernel.threads = found->second.threads;
            kernel.smem_bytes = found->second.smem_bytes;
            shapes_from_calls = true;
        }
    }
    if (shapes_from_calls) {
        profile_.notes.push_back({NoteCode::registers_not_in_file});
    }
    for (const auto& [id, sms] : implied_sms_) {
        Device& device = profile_.devices.try_emplace(id, unknown_device()).first->second;
        if (device.sm_count == 0) {
            device.sm_count = sms;
        }
    }
    profile_.process_name =
        rank_ ? fmt::format("rank {}", *rank_) : std::string(trim("process " + host_pid_));
    profile_.run = "kineto";
    return std::move(profile_);
}

} // namespace smscope
