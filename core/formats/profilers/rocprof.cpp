#include "core/base/note_codes.h"
#include "core/base/units.h"
#include "core/formats/decimal.h"
#include "core/formats/facts.h"
#include "core/formats/profilers/json_formats.h"
#include "core/trace/kernel_name.h"

#include <algorithm>

namespace smscope {
namespace {

struct WaveEvent {
    Ticks cycle = 0;
    int cu = 0;
    int simd = 0;
    int slot = 0;
    bool starts = false;
    std::int64_t kernel = 0;
};

WaveEvent read_wave_event(JsonValue& row) {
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
    return {cells[0],
            static_cast<int>(cells[1]),
            static_cast<int>(cells[2]),
            static_cast<int>(cells[3]),
            cells[4] == 1,
            cells[5]};
}

/// Pairs one shader engine's starts and ends into waves, by kernel.
class WavePairing {
public:
    WavePairing(std::map<std::int64_t, LaunchTrace>& launches, const std::map<int, std::uint16_t>& rows)
        : launches_(launches), rows_(rows) {}

    void pair(std::vector<WaveEvent>& events) {
        std::ranges::stable_sort(events, {}, &WaveEvent::cycle);
        struct Slot {
            const WaveEvent* running = nullptr;
            Ticks free_from = 0;
        };
        std::map<std::tuple<int, int, int>, Slot> slots;
        for (const WaveEvent& event : events) {
            Slot& slot =
                slots.try_emplace({event.cu, event.simd, event.slot}, Slot{nullptr, events.front().cycle})
                    .first->second;
            if (slot.running != nullptr) {
                add(*slot.running, {slot.running->cycle, event.cycle}, event.starts);
            } else if (!event.starts) {
                add(event, {slot.free_from, event.cycle}, true);
            }
            slot = {event.starts ? &event : nullptr, event.cycle};
        }
        for (const auto& [place, slot] : slots) {
            if (slot.running != nullptr) {
                add(*slot.running, {slot.running->cycle, events.back().cycle}, true);
            }
        }
    }

    std::int64_t unpaired = 0;

private:
    void add(const WaveEvent& event, TimeRange time, bool inferred) {
        LaunchTrace& launch = launches_[event.kernel];
        launch.blocks.push_back({time.start, time.end, 0, rows_.at(event.cu), static_cast<Simd>(event.simd)});
        if (inferred) {
            launch.source = Source::estimated;
            ++unpaired;
        }
    }

    std::map<std::int64_t, LaunchTrace>& launches_;
    const std::map<int, std::uint16_t>& rows_;
};

/// Gives each CU that the engine's events name a row of the device.
std::map<int, std::uint16_t> add_engine_rows(Device& device, std::int64_t engine,
                                             const std::vector<WaveEvent>& events) {
    std::map<int, std::uint16_t> rows;
    for (const WaveEvent& event : events) {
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

Imported read_rocprof_occupancy(JsonReader& reader, const Progress& progress) {
    std::map<std::int64_t, std::vector<WaveEvent>> engines;
    std::map<std::int64_t, std::string> names;
    reader.root().each_member([&](std::string_view key, JsonValue& value) {
        if (is_named(key, "dispatches") && value.is_object()) {
            value.each_member([&](std::string_view id, JsonValue& name) {
                if (const auto number = parse_scaled(id, 0)) {
                    names[number->value] = name.text();
                }
            });
        } else if (const auto engine = parse_scaled(key, 0)) {
            progress.step(reader.fraction_at(value.place()), "Reading waves");
            value.each_element(
                [&](JsonValue& row) { engines[engine->value].push_back(read_wave_event(row)); });
        }
    });
    if (engines.empty()) {
        fail(ErrorKind::bad_input, "{} is a rocprofv3 occupancy file with no wave in it.", reader.origin());
    }

    Imported file;
    file.format = Imported::Format::rocprof;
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
        WavePairing pairing(launches, rows);
        pairing.pair(events);
        unpaired += pairing.unpaired;
    }
    for (auto& [kernel, launch] : launches) {
        launch.name = names[kernel].empty() ? fmt::format("kernel {}", kernel)
                                            : short_kernel_name(demangled_name(names[kernel]));
        std::ranges::stable_sort(launch.blocks, {}, &Block::start);
        for (size_t i = 0; i < launch.blocks.size(); ++i) {
            launch.blocks[i].index = static_cast<std::uint32_t>(i);
        }
        launch.time = {launch.blocks.front().start, std::ranges::max(launch.blocks, {}, &Block::end).end};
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
