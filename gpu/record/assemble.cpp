#include "gpu/record/assemble.h"

#include "core/base/note_codes.h"
#include "core/base/units.h"
#include "core/device/catalogue.h"
#include "core/trace/kernel_name.h"
#include "gpu/record/host_events.h"
#include "gpu/record/launch_blocks.h"

#include <algorithm>

namespace smscope {
namespace {

/// Processes may number the same GPU differently, so GPUs are told apart by their UUIDs.
class RecordedGpus {
public:
    RecordedGpus(const std::vector<ProcessLog>& logs, std::vector<Device>& devices) {
        std::vector<std::vector<spool::Clock>> readings;
        for (const ProcessLog& log : logs) {
            for (const auto& [ordinal, gpu] : log.gpus) {
                if (std::ranges::find(uuids_, gpu.uuid) == uuids_.end()) {
                    uuids_.push_back(gpu.uuid);
                    devices.push_back(
                        describe_device(gpu.name, fmt::format("sm_{}", gpu.compute), gpu.sm_count));
                    devices.back().gpu_index = ordinal;
                }
            }
            readings.resize(uuids_.size());
            for (const spool::Clock& clock : log.clocks) {
                if (const auto index = index_of(log, clock.gpu)) {
                    readings[*index].push_back(clock);
                }
            }
        }
        for (const auto& of_one_gpu : readings) {
            clocks_.emplace_back(of_one_gpu);
        }
    }

    [[nodiscard]] std::optional<int> index_of(const ProcessLog& log, std::int32_t ordinal) const {
        const auto gpu = log.gpus.find(ordinal);
        if (gpu == log.gpus.end()) {
            return std::nullopt;
        }
        return static_cast<int>(std::ranges::find(uuids_, gpu->second.uuid) - uuids_.begin());
    }

    void move_to_host_time(LaunchTrace& launch) const {
        // One offset for the whole launch keeps its durations exact.
        const Ticks offset = clocks_[launch.device].offset_at(launch.time.start);
        launch.time = {launch.time.start + offset, launch.time.end + offset};
        for (Block& block : launch.blocks) {
            block.start += offset;
            block.end += offset;
        }
    }

private:
    std::vector<std::array<char, 16>> uuids_;
    std::vector<GpuToHost> clocks_;
};

std::optional<int> if_known(std::int32_t value) {
    return value >= 0 ? std::optional(value) : std::nullopt;
}

/// The log's launches as the host saw them, each still unrecorded.
std::vector<LaunchTrace> launches_in(const ProcessLog& log, int process, const RecordedGpus& gpus) {
    std::unordered_map<std::uint32_t, std::pair<std::string, std::string>> names;
    for (const auto& [id, symbol] : log.symbols) {
        const std::string full = demangled_name(symbol);
        names[id] = {short_kernel_name(full), full};
    }
    const auto ranges = ranges_of_launches(log);
    std::vector<LaunchTrace> launches(log.launches.size());
    for (size_t at = 0; at < launches.size(); ++at) {
        const spool::Launch& logged = log.launches[at];
        const auto& [name, full_name] = names[logged.name];
        LaunchTrace& launch = launches[at];
        launch.name = name;
        launch.source = Source::estimated;
        launch.device = gpus.index_of(log, logged.gpu).value_or(0);
        launch.process = process;
        launch.stream = logged.stream;
        launch.priority = logged.priority;
        launch.grid = logged.grid;
        launch.shape = BlockShape{.threads = logged.block,
                                  .regs = logged.regs,
                                  .smem_bytes = std::max(0, logged.smem_bytes),
                                  .carveout = if_known(logged.carveout),
                                  .smem_config = if_known(logged.smem_config)};
        launch.cluster = logged.cluster;
        launch.detail = BlockDetail::unrecorded;
        if (const spool::Call* call = call_of(log, logged)) {
            launch.issued = call->host_ns;
        }
        if (full_name != name) {
            launch.tags.full_name = full_name;
        }
        if (ranges[at] != nullptr) {
            launch.tags.range = ranges[at]->name;
        }
        if (logged.smem_bytes < 0) {
            launch.notes.push_back({NoteCode::smem_unknown});
        }
        if (logged.start_ns != 0 && logged.end_ns >= logged.start_ns) {
            launch.time = {logged.start_ns, logged.end_ns};
            launch.detail = BlockDetail::on_demand;
            launch.measurements.edit().cupti_ns = launch.time.length();
        }
    }
    return launches;
}

/// An unrecorded launch takes no time, at the earliest moment that it could have started.
void place_unrecorded(std::vector<LaunchTrace>& launches) {
    std::map<std::pair<int, std::int64_t>, Ticks> stream_ends;
    Ticks last_issue = 0;
    for (LaunchTrace& launch : launches) {
        Ticks& stream_end = stream_ends[{launch.device, launch.stream}];
        last_issue = launch.issued.value_or(last_issue);
        if (launch.detail == BlockDetail::unrecorded) {
            const Ticks earliest = std::max(stream_end, last_issue);
            launch.time = {earliest, earliest};
            launch.dropped_blocks = launch.grid->count();
            launch.notes.push_back({NoteCode::launch_unrecorded});
        }
        stream_end = std::max(stream_end, launch.time.end);
    }
}

void add_spans(Trace& trace, const ProcessLog& log, int process, const RecordedGpus& gpus, TimeRange window) {
    const auto add = [&](Span span) {
        if (span.time.end >= window.start && span.time.start <= window.end) {
            span.process = process;
            trace.spans.push_back(std::move(span));
        }
    };
    for (const auto& copy : log.copies) {
        if (copy.start_ns != 0 && copy.end_ns >= copy.start_ns) {
            add({.kind = Span::Kind::copy,
                 .name = copy.name,
                 .time = {copy.start_ns, copy.end_ns},
                 .device = gpus.index_of(log, copy.gpu),
                 .track = copy.stream,
                 .bytes = copy.bytes});
        }
    }
    const Ticks last = time_of(trace).end;
    for (const LoggedRange& range : log.ranges) {
        add({.kind = Span::Kind::range,
             .name = range.name,
             .time = {range.host_ns, range.end_ns.value_or(std::max(last, range.host_ns))},
             .track = range.thread});
    }
}

void note_losses(Trace& trace) {
    std::int64_t unrecorded = 0;
    std::int64_t dropped = 0;
    for (const LaunchTrace& launch : trace.launches) {
        unrecorded += launch.detail == BlockDetail::unrecorded ? 1 : 0;
        dropped += launch.detail != BlockDetail::unrecorded ? launch.dropped_blocks : 0;
    }
    if (unrecorded > 0) {
        trace.notes.push_back({NoteCode::launches_unrecorded, {unrecorded}});
    }
    if (dropped > 0) {
        trace.notes.push_back({NoteCode::blocks_dropped, {dropped}});
    }
}

void note_unmarked(Trace& trace, const std::vector<ProcessLog>& logs) {
    std::int64_t unmarked = 0;
    for (const ProcessLog& log : logs) {
        unmarked += std::ranges::count_if(log.launches, [&](const spool::Launch& launch) {
            const auto drained = log.drained.find(launch.id);
            return launch.hooks == spool::Hooks::starts && drained != log.drained.end() &&
                   drained->second.marker_ns == 0;
        });
    }
    if (unmarked > 0) {
        trace.notes.push_back({NoteCode::ends_from_repeats, {unmarked}});
    }
}

bool is_filtered(const spool::Settings& settings) {
    return settings.wait_for_profiler_start || settings.skip > 0 || settings.count != INT64_MAX;
}

} // namespace

Trace assemble_trace(std::vector<ProcessLog> logs, const spool::Settings& settings,
                     const Progress& progress) {
    Trace trace;
    for (ProcessLog& log : logs) {
        for (const Note& note : log.notes) {
            add_once(trace.notes, note);
        }
        if (settings.mode == spool::Mode::kernels) {
            filter_launches(log, settings);
        }
    }
    std::erase_if(logs, [](const ProcessLog& log) { return log.launches.empty(); });
    const RecordedGpus gpus(logs, trace.devices);
    if (trace.devices.empty() && !logs.empty()) {
        trace.devices.push_back(describe_device("Unknown GPU", "", 0));
    }

    for (const ProcessLog& log : logs) {
        std::vector<LaunchTrace> launches = launches_in(log, static_cast<int>(trace.processes.size()), gpus);
        trace.processes.push_back(fmt::format("{} ({})", log.process.name, log.process.pid));
        if (!log.drained.empty()) {
            load_launch_blocks(log, launches, trace.devices, progress);
            for (LaunchTrace& launch : launches) {
                if (launch.detail != BlockDetail::unrecorded) {
                    gpus.move_to_host_time(launch);
                }
            }
        }
        place_unrecorded(launches);
        std::ranges::move(launches, std::back_inserter(trace.launches));
    }
    if (trace.launches.empty()) {
        return trace;
    }

    const auto issue_of = [](const LaunchTrace& launch) { return launch.issued.value_or(launch.time.start); };
    std::ranges::stable_sort(trace.launches, {}, issue_of);
    const TimeRange window = is_filtered(settings)
                                 ? TimeRange{issue_of(trace.launches.front()), time_of(trace).end}
                                 : TimeRange{0, INT64_MAX};
    for (size_t process = 0; process < logs.size(); ++process) {
        add_spans(trace, logs[process], static_cast<int>(process), gpus, window);
    }
    for (LaunchTrace& launch : trace.launches) {
        // The two clocks agree only to a few microseconds.
        launch.issued =
            launch.issued ? std::optional(std::min(*launch.issued, launch.time.start)) : std::nullopt;
    }
    note_losses(trace);
    note_unmarked(trace, logs);
    normalize_times(trace);
    return trace;
}

} // namespace smscope
