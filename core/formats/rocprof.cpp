#include "core/formats/rocprof.h"

#include "core/base/note_codes.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/formats/input/json_reader.h"
#include "core/formats/input/numbers.h"
#include "core/trace/kernel_name.h"

#include <algorithm>
#include <utility>

namespace smscope {
namespace {

struct WarpEvent {
    Ticks cycle = 0;
    int cu = 0;
    int simd = 0;
    int slot = 0;
    bool starts = false;
    std::int64_t kernel = 0;
};

WarpEvent read_warp_event(JsonValue& row) {
    // Newer files add more, which says nothing of time or place.
    std::array<std::int64_t, 6> cells{};
    size_t count = 0;
    row.each_element([&](JsonValue& cell) {
        if (count < cells.size()) {
            cells[count++] = cell.number("a cell of this row");
        }
    });
    const auto is_id = [](std::int64_t id) { return id >= 0 && id <= UINT8_MAX; };
    if (count < cells.size() || cells[0] < 0 || !is_id(cells[1]) || !is_id(cells[2]) || !is_id(cells[3]) ||
        (cells[4] != 0 && cells[4] != 1)) {
        row.fail_here("a row must be [cycle, CU, SIMD, wave slot, 1 for a start or 0 for an end, kernel].");
    }
    return {.cycle = cells[0],
            .cu = static_cast<int>(cells[1]),
            .simd = static_cast<int>(cells[2]),
            .slot = static_cast<int>(cells[3]),
            .starts = cells[4] == 1,
            .kernel = cells[5]};
}

/// Pairs the starts and ends in one shader engine's slots into warps, and adds them to their kernels'
/// launches. A warp that lacks either reaches as far as its slot was free. Returns how many did.
std::int64_t pair_warp_events(std::vector<WarpEvent>& events, const std::map<int, std::uint16_t>& rows,
                              std::map<std::int64_t, LaunchTrace>& launches) {
    std::int64_t unpaired = 0;
    const auto add = [&](const WarpEvent& event, TimeRange time) {
        launches[event.kernel].blocks.push_back({.start = time.start,
                                                 .end = time.end,
                                                 .sm = rows.at(event.cu),
                                                 .simd = static_cast<Simd>(event.simd)});
    };
    const auto add_unpaired = [&](const WarpEvent& event, TimeRange time) {
        add(event, time);
        launches[event.kernel].source = Source::estimated;
        ++unpaired;
    };

    std::ranges::stable_sort(events, {}, &WarpEvent::cycle);
    std::map<std::tuple<int, int, int>, const WarpEvent*> last_in_slot;
    for (const WarpEvent& event : events) {
        const WarpEvent* last = std::exchange(last_in_slot[{event.cu, event.simd, event.slot}], &event);
        const bool was_running = last != nullptr && last->starts;
        const TimeRange since_last{last != nullptr ? last->cycle : events.front().cycle, event.cycle};
        if (was_running && !event.starts) {
            add(*last, since_last);
        } else if (was_running) {
            add_unpaired(*last, since_last);
        } else if (!event.starts) {
            add_unpaired(event, since_last);
        }
    }
    for (const auto& [slot, last] : last_in_slot) {
        if (last->starts) {
            add_unpaired(*last, {last->cycle, events.back().cycle});
        }
    }
    return unpaired;
}

/// Gives each CU that the engine's events name a row of the device.
std::map<int, std::uint16_t> add_engine_rows(Device& device, std::int64_t engine,
                                             const std::vector<WarpEvent>& events) {
    std::map<int, std::uint16_t> rows;
    for (const WarpEvent& event : events) {
        rows.emplace(event.cu, 0);
    }
    std::vector<int>& group = device.gpcs.emplace_back();
    for (auto& [cu, row] : rows) {
        row = static_cast<std::uint16_t>(device.sm_count++);
        group.push_back(row);
        device.sm_labels.push_back(fmt::format("SE{} CU{}", engine, cu));
    }
    return rows;
}

} // namespace

bool is_rocprof_occupancy(InputFile& file) {
    return file.json() != nullptr && std::ranges::any_of(file.json()->top_members(), [](const auto& member) {
               const bool is_engine = member.is_list && parse_number(member.key);
               return is_engine || is_named(member.key, "dispatches");
           });
}

Imported read_rocprof_occupancy(InputFile& input, const OpenOptions& /*options*/) {
    JsonReader& reader = *input.json();
    const Progress& progress = input.progress();
    std::map<std::int64_t, std::vector<WarpEvent>> engines;
    std::map<std::int64_t, std::string> names;
    reader.root().each_member([&](std::string_view key, JsonValue& value) {
        if (is_named(key, "dispatches") && value.is_object()) {
            value.each_member([&](std::string_view id, JsonValue& name) {
                if (const auto number = parse_scaled(id, 0)) {
                    names[number->value] = name.text();
                }
            });
        } else if (const auto engine = parse_scaled(key, 0); engine && value.is_array()) {
            // An engine that ran no wave is null.
            progress.step(reader.fraction_at(value.place()), "Reading waves");
            value.each_element(
                [&](JsonValue& row) { engines[engine->value].push_back(read_warp_event(row)); });
        }
    });
    if (engines.empty()) {
        fail(ErrorKind::bad_input, "{} is a rocprofv3 occupancy file with no wave in it.", reader.origin());
    }

    Imported file;
    file.kind = Imported::Kind::rocprof;
    file.origin = reader.origin();
    Trace& trace = file.trace;
    trace.unit = TimeUnit::cycles;
    Device& device = trace.devices.emplace_back();
    device.name = "AMD GPU";
    device.arch.vendor = Vendor::amd;

    std::map<std::int64_t, LaunchTrace> launches;
    std::int64_t unpaired = 0;
    for (auto& [engine, events] : engines) {
        progress.check();
        const auto rows = add_engine_rows(device, engine, events);
        if (device.sm_count > max_sm_count) {
            fail(ErrorKind::bad_input, "{} has more than {} CUs, the limit.", file.origin, max_sm_count);
        }
        unpaired += pair_warp_events(events, rows, launches);
    }
    for (auto& [kernel, launch] : launches) {
        launch.name = names[kernel].empty() ? fmt::format("kernel {}", kernel)
                                            : short_kernel_name(demangled_name(names[kernel]));
        std::ranges::stable_sort(launch.blocks, {}, &Block::start);
        for (size_t i = 0; i < launch.blocks.size(); ++i) {
            launch.blocks[i].index = static_cast<std::uint32_t>(i);
        }
        launch.time = time_of(launch.blocks);
        trace.launches.push_back(std::move(launch));
    }
    std::ranges::stable_sort(trace.launches, {}, [](const LaunchTrace& launch) { return launch.time.start; });
    trace.notes.push_back({NoteCode::bars_are_warps, {device.sm_count}});
    if (unpaired > 0) {
        trace.notes.push_back({NoteCode::warps_unpaired, {unpaired}});
    }
    return file;
}

} // namespace smscope
