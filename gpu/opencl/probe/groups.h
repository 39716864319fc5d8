#pragma once

#include "core/trace/trace.h"
#include "gpu/opencl/probe/dialect.h"

#include <map>
#include <span>

namespace smscope::opencl {

/// What the probe writes for one work-group: smscope_record in probe.cl.
struct GroupRecord {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::uint64_t unit = 0;
    std::uint64_t unused = 0;

    [[nodiscard]] bool written() const { return start != 0 && end != 0; }
};
static_assert(sizeof(GroupRecord) == 32);

/// How to read one device's records. The self-check finds all but the dialect.
struct Calibration {
    Dialect dialect;
    std::vector<std::uint32_t> units; ///< Ascending. The ids have gaps, so a unit's place here is its row.
    double ns_per_tick = 1;
    /// By Dialect::counter, how far that clock is ahead of the first.
    std::map<std::uint32_t, Ticks> counter_leads;

    [[nodiscard]] std::uint32_t unit_of(const GroupRecord& record) const;
    /// On the first clock.
    [[nodiscard]] TimeRange ticks_of(const GroupRecord& record) const;
};

/// Gives each launch its blocks, from one record for each of its groups. Returns false, and changes nothing,
/// if a record names a unit that the calibration lacks.
bool decode_groups(const std::vector<std::vector<GroupRecord>>& records, const Calibration& calibration,
                   bool keep_clocks, std::vector<LaunchTrace>& launches);

/// For a launch of which only `time` was measured.
void estimate_groups(const Device& device, TimeRange time, LaunchTrace& launch);

/// Names the device's rows after its units, and groups them as the chip does.
void label_units(const Calibration& calibration, Device& device);

} // namespace smscope::opencl
