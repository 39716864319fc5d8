#include "gpu/cuda/probe/records.h"

#include "core/base/note_codes.h"
#include "core/base/units.h"
#include "core/trace/clock_alignment.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace smscope {
namespace {

constexpr std::int64_t word_range = std::int64_t{1} << 32;

std::int64_t cycles_of(const ProbeRecord& record) {
    return static_cast<std::int64_t>(record.end_clock - record.start_clock);
}

/// A pre-empted block can resume on another SM, whose clock has another base.
bool moved(const ProbeRecord& record, const RunClocks& clocks) {
    constexpr double fastest_ghz = 4;
    return cycles_of(record) < 0 || static_cast<double>(cycles_of(record)) > clocks.longest_ns * fastest_ghz;
}

std::int64_t exit_ns_since_start(const ProbeRecord& record) {
    return record.exit_timer - static_cast<std::uint32_t>(record.start_ns());
}

/// Low words wrap after a few seconds. Of the readings they could stand for, this is the pair that agrees
/// best with the nominal clock.
std::optional<ClockPair> exit_pair(const ProbeRecord& record, double nominal_mhz) {
    constexpr std::int64_t after_own_end = 1 << 20;
    if (record.exit_clock == 0 && record.exit_timer == 0) {
        return std::nullopt;
    }
    std::optional<ClockPair> best;
    double least_miss = INFINITY;
    for (std::int64_t cycles = record.exit_clock - static_cast<std::uint32_t>(record.start_clock);
         cycles <= cycles_of(record) + after_own_end; cycles += word_range) {
        const double expected_ns = static_cast<double>(cycles) * 1000 / nominal_mhz;
        std::int64_t ns = exit_ns_since_start(record);
        if (const double short_by = expected_ns - static_cast<double>(ns); short_by > word_range / 2.0) {
            ns += std::llround(short_by / word_range) * word_range;
        }
        if (const double miss = std::abs(static_cast<double>(ns) - expected_ns); miss < least_miss) {
            least_miss = miss;
            best = {static_cast<std::int64_t>(record.start_clock) + cycles, record.start_ns() + ns};
        }
    }
    return best;
}

/// Takes time in proportion to the pairs, and a fine timer needs few: so each SM gives one start and one
/// exit from every few microseconds.
ClockAlignment align_records(std::span<const ProbeRecord> records, const RunClocks& clocks) {
    const std::int64_t least_gap_ns = clocks.timer_step_ns <= 64 && records.size() > 10000 ? 2000 : 0;
    std::vector<std::vector<ClockPair>> pairs;
    std::vector<std::array<std::int64_t, 2>> last_ns;
    for (const ProbeRecord& record : records) {
        if (!record.written() || moved(record, clocks)) {
            continue;
        }
        pairs.resize(std::max<size_t>(pairs.size(), record.sm() + 1U));
        last_ns.resize(pairs.size());
        const auto offer = [&](size_t kind, ClockPair pair) {
            if (std::int64_t& last = last_ns[record.sm()].at(kind);
                std::abs(pair.ns - last) >= least_gap_ns) {
                pairs[record.sm()].push_back(pair);
                last = pair.ns;
            }
        };
        offer(0, {static_cast<std::int64_t>(record.start_clock), record.start_ns()});
        if (const auto pair = exit_pair(record, clocks.nominal_mhz)) {
            offer(1, *pair);
        }
    }
    return {std::move(pairs), clocks.timer_step_ns};
}

} // namespace

double decode_records(std::span<const ProbeRecord> records, const RunClocks& clocks, bool keep_clocks,
                      std::vector<LaunchTrace>& launches) {
    const ClockAlignment alignment = align_records(records, clocks);
    for (LaunchTrace& launch : launches) {
        if (launch.recorder == Recorder::twin) {
            continue;
        }
        const auto count = static_cast<std::uint32_t>(launch.grid->count());
        launch.blocks.reserve(count);
        std::int64_t moved_blocks = 0;
        for (std::uint32_t index = 0; index < count; ++index) {
            const ProbeRecord& record = records[index];
            if (!record.written()) {
                ++launch.dropped_blocks;
                continue;
            }
            const TimeRange cycles{static_cast<Ticks>(record.start_clock),
                                   static_cast<Ticks>(record.end_clock)};
            const bool did_move = moved(record, clocks);
            moved_blocks += did_move ? 1 : 0;
            const Ticks start = did_move ? record.start_ns() : alignment.to_ns(record.sm(), cycles.start);
            const Ticks end =
                did_move ? start + exit_ns_since_start(record) : alignment.to_ns(record.sm(), cycles.end);
            launch.blocks.push_back({start, std::max(end, start + 1), index, record.sm()});
            if (keep_clocks) {
                launch.clocks.push_back(cycles);
            }
        }
        records = records.subspan(count);
        if (moved_blocks > 0) {
            launch.notes.push_back({NoteCode::blocks_preempted, {moved_blocks}});
        }
        if (launch.dropped_blocks > 0) {
            launch.notes.push_back({NoteCode::blocks_left_no_record, {launch.dropped_blocks}});
        }
    }
    return alignment.clock_mhz();
}

} // namespace smscope
