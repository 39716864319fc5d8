#pragma once

#include "core/trace/trace.h"

#include <span>

namespace smscope {

/// Of %globaltimer, the low bits that the probe keeps.
inline constexpr unsigned probe_timer_bits = 52;

/// What the probe writes for one block: one 32-byte sector.
struct ProbeRecord {
    std::uint64_t start_clock = 0;
    std::uint64_t start_timer_and_sm = 0; ///< %globaltimer << 12 | %smid
    std::uint64_t end_clock = 0;          ///< The latest of its warps' exits.
    /// Both clocks' low words when the first thread left. Without them one wave would give no clock rate.
    std::uint32_t exit_clock = 0;
    std::uint32_t exit_timer = 0;

    [[nodiscard]] bool written() const { return start_timer_and_sm != 0 && end_clock != 0; }
    [[nodiscard]] std::uint16_t sm() const { return start_timer_and_sm & 0xfff; }
    [[nodiscard]] std::int64_t start_ns() const {
        return static_cast<std::int64_t>(start_timer_and_sm >> 12);
    }
};
static_assert(sizeof(ProbeRecord) == 32);

/// What is known of a run apart from its records.
struct RunClocks {
    std::int64_t timer_step_ns = 1;
    double nominal_mhz = 0;
    double longest_ns = 0; ///< The host saw the whole run end within this time.
};

/// Gives each launch its blocks, in %globaltimer's time, from one record for each block of its grid, launch
/// after launch. Those that ran as twins have none. Returns the SM clock in MHz, or 0 if the run was too
/// short to tell.
double decode_records(std::span<const ProbeRecord> records, const RunClocks& clocks, bool keep_clocks,
                      std::vector<LaunchTrace>& launches);

} // namespace smscope
