#include "core/trace/file/trace_builder.h"

#include "core/base/units.h"
#include "core/trace/file/columns.h"

namespace smscope {
namespace {

constexpr size_t max_trace_records = 500'000'000;
constexpr size_t max_trace_rows = 20'000'000;
// What a file merely announces must not be able to claim all memory.
constexpr size_t most_records_reserved = size_t{1} << 25;
constexpr size_t most_rows_reserved = size_t{1} << 22;

void require_sound(bool sound, std::string_view otherwise) {
    if (!sound) {
        fail(ErrorKind::bad_input, "{}", otherwise);
    }
}

template <typename Record>
void append_records(std::vector<Record>& to, const std::vector<Record>& records) {
    to.insert(to.end(), records.begin(), records.end());
}

std::int64_t count_lost(size_t announced, size_t found) {
    return static_cast<std::int64_t>(announced - std::min(announced, found));
}

} // namespace

void check_launch(const LaunchTrace& launch, StoredCounts stored) {
    check_time({launch.issued.value_or(0), launch.issued.value_or(0)});
    const auto is_count = [](std::int64_t count) { return count >= 0 && count <= max_ticks; };
    require_sound(is_count(launch.dropped_blocks) && is_count(launch.inside->dropped_ranges) &&
                      std::max({stored.blocks, stored.warps, stored.ranges}) <= max_trace_records,
                  "a launch has an impossible number of records");
    const int sms = launch.sms_available.value_or(1);
    require_sound(sms >= 1 && sms <= max_sm_count, "a launch has an impossible number of SMs");
    require_sound(launch.max_clusters.value_or(1) >= 1, "a launch has an impossible number of clusters");
    require_sound(launch.cluster.count() > 0 && launch.grid.value_or(Dim3{}).count() > 0 &&
                      (!launch.shape || launch.shape->threads.count() > 0),
                  "a launch has a shape with a 0 in it");
}

void TraceBuilder::expect(size_t launches, size_t spans) {
    trace_.launches.reserve(std::min(launches, most_rows_reserved));
    announced_.reserve(trace_.launches.capacity());
    trace_.spans.reserve(std::min(spans, most_rows_reserved));
}

void TraceBuilder::check_owner(std::optional<int> device, int process) const {
    const bool device_listed = !device || (*device >= 0 && *device < std::ssize(trace_.devices));
    const bool process_listed = process == 0 || (process > 0 && process < std::ssize(trace_.processes));
    require_sound(device_listed && process_listed,
                  "a record names a device or process that the file does not list");
    if (trace_.launches.size() + trace_.spans.size() >= max_trace_rows) {
        fail(ErrorKind::bad_input, "it is over the limit of {} launches and ranges",
             format_count(max_trace_rows));
    }
}

template <typename Record>
void TraceBuilder::make_room(std::vector<Record>& records, size_t count) {
    const size_t room = std::min(count, most_records_reserved - reserved_records_);
    records.reserve(room);
    reserved_records_ += room;
}

void TraceBuilder::add(LaunchTrace launch, StoredCounts stored) {
    check_owner(launch.device, launch.process);
    check_launch(launch, stored);

    make_room(launch.blocks, stored.blocks);
    if (stored.warps + stored.ranges > 0) {
        make_room(launch.inside.edit().warps, stored.warps);
        make_room(launch.inside.edit().ranges, stored.ranges);
    }
    announced_.push_back(stored);
    trace_.launches.push_back(std::move(launch));
}

void TraceBuilder::add(Span span) {
    check_owner(span.device, span.process);
    check_time({span.issued.value_or(0), span.issued.value_or(0)});
    trace_.spans.push_back(std::move(span));
}

void TraceBuilder::add(const HostRecord& record) {
    check_owner(std::nullopt, record.process);
    require_sound(++records_ <= max_trace_records, "it has too many of the host's operators and calls");
    host_.add(record);
}

void TraceBuilder::add(const EventWait& wait) {
    check_owner(std::nullopt, wait.process);
    check_time({std::min(wait.recorded, wait.issued), std::max(wait.recorded, wait.issued)});
    require_sound(trace_.event_waits.size() < max_trace_rows, "it has too many waits for events");
    trace_.event_waits.push_back(wait);
}

void TraceBuilder::add(const RecordRun& run) {
    require_sound(run.launch < trace_.launches.size(), "a run of blocks comes before its launch");
    LaunchTrace& launch = trace_.launches[run.launch];
    const size_t labels = launch.inside->labels.size();
    require_sound(std::ranges::all_of(run.blocks, [](const Block& block) { return block.sm < max_sm_count; }),
                  "a block has an impossible SM");
    require_sound(run.clocks.empty() || run.clocks.size() == run.blocks.size(),
                  "clocks do not match their blocks");
    require_sound(
        std::ranges::all_of(run.ranges, [&](const WarpRange& range) { return range.label < labels; }),
        "a range has a label that its launch does not list");
    records_ += run.blocks.size() + run.warps.size() + run.ranges.size();
    if (records_ > max_trace_records) {
        fail(ErrorKind::bad_input, "it is over the limit of {} blocks, warps and ranges",
             format_count(max_trace_records));
    }

    // Once any block has clocks, every block has a place for them.
    if (!run.clocks.empty() || !launch.clocks.empty()) {
        launch.clocks.resize(launch.blocks.size());
        append_records(launch.clocks, run.clocks);
        launch.clocks.resize(launch.blocks.size() + run.blocks.size());
    }
    append_records(launch.blocks, run.blocks);
    if (!run.warps.empty() || !run.ranges.empty()) {
        append_records(launch.inside.edit().warps, run.warps);
        append_records(launch.inside.edit().ranges, run.ranges);
    }
}

void TraceBuilder::add_pause(TimeRange pause) {
    if (!trace_.recorder_cost) {
        trace_.recorder_cost.emplace();
    }
    std::vector<TimeRange>& pauses = trace_.recorder_cost->pauses;
    require_sound(pauses.size() < max_trace_rows, "it has too many of the recorder's pauses");
    pauses.push_back(pause);
}

std::int64_t TraceBuilder::settle() {
    trace_.host = host_.finish();
    std::int64_t all_lost = 0;
    for (LaunchIndex index = 0; index < trace_.launches.size(); ++index) {
        LaunchTrace& launch = trace_.launches[index];
        const StoredCounts& announced = announced_[index];
        std::erase_if(launch.waits, [&](const Wait& wait) { return wait.behind >= trace_.launches.size(); });

        const std::int64_t lost = count_lost(announced.blocks, launch.blocks.size());
        all_lost += lost;
        launch.dropped_blocks += lost;
        if (lost > 0 && launch.blocks.empty()) {
            launch.detail = BlockDetail::unrecorded;
        }

        if (announced.ranges > 0 || !launch.inside->empty()) {
            Inside& inside = launch.inside.edit();
            inside.dropped_ranges += count_lost(announced.ranges, inside.ranges.size());
            // Some of the warps would pass for all of them.
            if (inside.warps.size() < announced.warps) {
                inside.warps.clear();
            }
            inside.sort();
        }
    }
    if (trace_.scenario && trace_.scenario->launches.size() != trace_.launches.size()) {
        trace_.scenario.reset();
    }
    return all_lost;
}

} // namespace smscope
