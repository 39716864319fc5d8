#include "core/formats/examiner.h"

#include "core/formats/input/json_reader.h"
#include "core/formats/input/json_text.h"
#include "core/formats/input/limits.h"
#include "core/formats/input/numbers.h"

#include <algorithm>

namespace smscope {
namespace {

std::vector<std::int64_t> examiner_numbers(JsonValue& list, std::string_view what, int power) {
    std::vector<std::int64_t> numbers;
    list.each_element([&](JsonValue& value) { numbers.push_back(value.number(what, power)); });
    return numbers;
}

Dim3 examiner_shape(JsonValue& value, std::string_view what) {
    const std::string_view written = value.text();
    const auto shape = parse_extents(written);
    if (!shape || shape->count() == 0) {
        value.fail_here(
            fmt::format("{} is {}, but must be a count, or a list of up to three.", what, excerpt(written)));
    }
    return *shape;
}

/// An entry of "times" is a kernel, or else the host's own times, which say nothing of the GPU.
std::optional<LaunchTrace> read_examiner_kernel(JsonValue& entry) {
    constexpr int seconds = 9;
    LaunchTrace launch;
    std::optional<std::vector<std::int64_t>> times;
    std::optional<std::vector<std::int64_t>> sms;
    std::vector<std::int64_t> called;
    std::int64_t smem_bytes = 0;
    entry.each_member([&](std::string_view key, JsonValue& value) {
        if (is_named(key, "kernelname")) {
            launch.name = value.text();
        } else if (is_named(key, "blockcount")) {
            launch.grid = examiner_shape(value, "block_count");
        } else if (is_named(key, "threadcount")) {
            launch.shape.emplace().threads = examiner_shape(value, "thread_count");
        } else if (is_named(key, "sharedmemory")) {
            smem_bytes = value.number("shared_memory");
        } else if (is_named(key, "blocktimes")) {
            times = examiner_numbers(value, "a block time", seconds);
        } else if (is_named(key, "blocksmids")) {
            sms = examiner_numbers(value, "an SM id", 0);
        } else if (is_named(key, "cudalaunchtimes")) {
            called = examiner_numbers(value, "a launch time", seconds);
        }
    });
    if (!times && !sms && !launch.grid) {
        return {};
    }
    if (!times || !sms || times->size() != 2 * sms->size() || sms->empty()) {
        entry.fail_here(
            fmt::format("the kernel has {} block_times and {} block_smids, but needs a start and an end for "
                        "each SM id.",
                        times ? times->size() : 0, sms ? sms->size() : 0));
    }
    if (smem_bytes < 0 || smem_bytes > max_imported_smem_bytes) {
        entry.fail_here(fmt::format("shared_memory is {} bytes, which no GPU has.", smem_bytes));
    }
    if (launch.shape) {
        launch.shape->smem_bytes = static_cast<int>(smem_bytes);
    }
    for (size_t i = 0; i < sms->size(); ++i) {
        const TimeRange time{(*times)[2 * i], (*times)[2 * i + 1]};
        if (time.end < time.start) {
            entry.fail_here(fmt::format("block {} ends before it starts.", i));
        }
        if ((*sms)[i] < 0 || (*sms)[i] >= max_sm_count) {
            entry.fail_here(
                fmt::format("block {} is on SM {}, outside 0 to {}.", i, (*sms)[i], max_sm_count - 1));
        }
        launch.blocks.push_back(
            {time.start, time.end, static_cast<std::uint32_t>(i), static_cast<std::uint16_t>((*sms)[i])});
    }
    launch.time = time_of(launch.blocks);
    // The times are before the launch call, after it, and after the wait.
    if (called.size() >= 2) {
        launch.issued = std::min(called[1], launch.time.start);
    }
    return launch;
}

/// The logs give only SMs times threads per SM; most GPUs hold 2048.
int examiner_sm_count(std::int64_t resident_threads) {
    for (const int per_sm : {2048, 1536, 1024}) {
        if (resident_threads > 0 && resident_threads % per_sm == 0 &&
            resident_threads / per_sm <= max_sm_count) {
            return static_cast<int>(resident_threads / per_sm);
        }
    }
    return 0;
}

} // namespace

bool is_examiner_config(std::string_view text) {
    return mentions_key(text, "benchmarks") && !mentions_key(text, "times");
}

bool is_examiner_log(InputFile& file) {
    return file.json() != nullptr && std::ranges::any_of(file.json()->top_members(), [](const auto& member) {
               return is_named(member.key, "times") && member.is_list;
           });
}

Imported read_examiner_log(InputFile& input, const OpenOptions& /*options*/) {
    JsonReader& reader = *input.json();
    Imported file;
    file.kind = Imported::Kind::examiner;
    file.origin = reader.origin();
    Trace& trace = file.trace;
    std::string_view label;
    std::string_view pid;
    std::string_view tid;
    std::int64_t resident_threads = 0;
    reader.root().each_member([&](std::string_view key, JsonValue& value) {
        if (is_named(key, "times")) {
            value.each_element([&](JsonValue& entry) {
                if (auto launch = read_examiner_kernel(entry)) {
                    trace.launches.push_back(std::move(*launch));
                }
            });
        } else if (is_named(key, "scenarioname")) {
            trace.title = value.text();
        } else if (is_named(key, "label")) {
            label = value.text();
        } else if (is_named(key, "pid")) {
            pid = value.text();
        } else if (is_named(key, "tid")) {
            tid = value.text();
        } else if (is_named(key, "maxresidentthreads")) {
            resident_threads = value.number("max_resident_threads");
        }
    });
    if (trace.launches.empty()) {
        fail(ErrorKind::bad_input, "{} is a cuda_scheduling_examiner log with no kernel in it.", file.origin);
    }
    const bool one_kernel = std::ranges::all_of(trace.launches, [&](const LaunchTrace& launch) {
        return launch.name == trace.launches.front().name;
    });
    for (LaunchTrace& launch : trace.launches) {
        if (launch.name.empty()) {
            launch.name = "kernel";
        }
        if (!label.empty()) {
            launch.tags.full_name = fmt::format("{}: {}", label, launch.name);
            launch.name = one_kernel ? SharedText(label) : launch.tags.full_name;
        }
    }
    trace.devices.push_back(unknown_device());
    trace.devices.back().sm_count = examiner_sm_count(resident_threads);
    trace.processes.push_back(fmt::format("process {}", pid));
    file.run = fmt::format("{} on {}", trace.title, resident_threads);
    // A rerun writes the same file names again, with other process and thread ids.
    file.part = fmt::format("{} {}", file.origin.substr(file.origin.find_last_of("/\\") + 1),
                            label.empty() ? tid : label);
    return file;
}

} // namespace smscope
