#include "gpu/opencl/probe/groups.h"

#include "core/base/math.h"
#include "core/base/note_codes.h"

#include <algorithm>
#include <cmath>

namespace smscope::opencl {

std::uint32_t Calibration::unit_of(const GroupRecord& record) const {
    return static_cast<std::uint32_t>(record.unit) & dialect.unit_mask();
}

TimeRange Calibration::ticks_of(const GroupRecord& record) const {
    const auto found = counter_leads.find(dialect.counter.of(unit_of(record)));
    const auto lead = static_cast<std::uint64_t>(found == counter_leads.end() ? 0 : found->second);
    return {static_cast<Ticks>(record.start - lead), static_cast<Ticks>(record.end - lead)};
}

bool decode_groups(const std::vector<std::vector<GroupRecord>>& records, const Calibration& calibration,
                   bool keep_clocks, std::vector<LaunchTrace>& launches) {
    const std::vector<std::uint32_t>& units = calibration.units;
    Ticks origin = INT64_MAX;
    for (const auto& of_launch : records) {
        for (const GroupRecord& record : of_launch) {
            if (!record.written()) {
                continue;
            }
            if (!std::ranges::binary_search(units, calibration.unit_of(record))) {
                return false;
            }
            origin = std::min(origin, calibration.ticks_of(record).start);
        }
    }
    const auto ns = [&](Ticks ticks) -> Ticks {
        return std::llround(static_cast<double>(ticks - origin) * calibration.ns_per_tick);
    };
    for (LaunchIndex i = 0; i < launches.size(); ++i) {
        LaunchTrace& launch = launches[i];
        launch.blocks.reserve(records[i].size());
        for (std::uint32_t index = 0; index < records[i].size(); ++index) {
            const GroupRecord& record = records[i][index];
            if (!record.written()) {
                ++launch.dropped_blocks;
                continue;
            }
            const TimeRange ticks = calibration.ticks_of(record);
            const auto row = std::ranges::lower_bound(units, calibration.unit_of(record)) - units.begin();
            const Ticks start = ns(ticks.start);
            launch.blocks.push_back(
                {start, std::max(ns(ticks.end), start + 1), index, static_cast<std::uint16_t>(row)});
            if (keep_clocks) {
                launch.clocks.push_back(ticks);
            }
        }
        if (launch.dropped_blocks > 0) {
            launch.notes.push_back({NoteCode::blocks_left_no_record, {launch.dropped_blocks}});
        }
    }
    return true;
}

void estimate_groups(const Device& device, TimeRange time, LaunchTrace& launch) {
    launch.source = Source::estimated;
    launch.recorder = Recorder::none;
    launch.time = time;
    if (device.arch.known()) {
        launch.detail = BlockDetail::on_demand;
        return;
    }
    // With no knowledge of what a unit holds, each takes one group at a time.
    const std::int64_t groups = launch.grid->count();
    const std::int64_t rounds = ceil_div<std::int64_t>(groups, device.sm_count);
    const double round_ns = static_cast<double>(time.length()) / static_cast<double>(rounds);
    const auto start_of = [&](std::int64_t round) -> Ticks {
        return time.start + std::llround(static_cast<double>(round) * round_ns);
    };
    for (std::int64_t index = 0; index < groups; ++index) {
        const std::int64_t round = index / device.sm_count;
        launch.blocks.push_back({start_of(round), std::max(start_of(round + 1), start_of(round) + 1),
                                 static_cast<std::uint32_t>(index),
                                 static_cast<std::uint16_t>(index % device.sm_count)});
    }
}

void label_units(const Calibration& calibration, Device& device) {
    const auto& [dialect, units, ns_per_tick, leads] = calibration;
    device.sm_labels.clear();
    device.gpcs.clear();
    const bool rows_are_ids = dialect.fields.size() == 1 && units.back() + 1 == units.size();
    if (rows_are_ids) {
        return;
    }
    std::map<std::uint32_t, std::vector<int>> engines;
    const auto engine = std::ranges::find(dialect.fields, "SE", &UnitField::name);
    for (size_t row = 0; row < units.size(); ++row) {
        device.sm_labels.push_back(dialect.label_of(units[row]));
        if (engine != dialect.fields.end()) {
            engines[units[row] >> engine->offset].push_back(static_cast<int>(row));
        }
    }
    for (auto& [id, rows] : engines) {
        device.gpcs.push_back(std::move(rows));
    }
}

} // namespace smscope::opencl
