#include "gpu/cuda/record/hook_decoding.h"

#include "core/trace/clock_alignment.h"

#include <algorithm>

namespace smscope {

DecodedBlocks decode_hook_records(const hooks::RecordView& records, const spool::Clock& clock) {
    // More pairs than this make a fit slower, and no better.
    constexpr size_t most_pairs = 16'384;
    const size_t pair_period = records.size() / most_pairs + 1;

    DecodedBlocks decoded{.has_ends = true};
    decoded.blocks.reserve(records.size());
    std::vector<TimeRange> cycles;
    std::vector<std::vector<ClockPair>> pairs;
    std::vector<size_t> seen;
    for (size_t index = 0; index < records.size(); ++index) {
        const hooks::BlockRecord record = records[index];
        if (record.start == 0) {
            continue;
        }
        const auto sm =
            static_cast<std::uint16_t>((record.start >> hooks::slot_bits) % (1U << hooks::sm_bits));
        const auto slot = static_cast<Simd>(record.start % (1U << hooks::slot_bits));
        const ClockPair start{static_cast<std::int64_t>(record.start_clock),
                              hooks::start_ns_of(record.start, clock.gpu_ns)};
        const bool ended = record.end_timer != 0;
        const ClockPair end = ended ? ClockPair{static_cast<std::int64_t>(record.end_clock),
                                                static_cast<std::int64_t>(record.end_timer)}
                                    : start;
        decoded.has_ends = decoded.has_ends && ended;
        decoded.blocks.push_back(
            {start.ns, std::max(end.ns, start.ns + 1), static_cast<std::uint32_t>(index), sm, slot});
        if (!records.has_clocks()) {
            continue;
        }
        cycles.push_back({start.clock, end.clock});
        pairs.resize(std::max<size_t>(pairs.size(), sm + 1));
        seen.resize(pairs.size());
        if (seen[sm]++ % pair_period == 0) {
            pairs[sm].push_back(start);
            if (ended) {
                pairs[sm].push_back(end);
            }
        }
    }
    if (decoded.has_ends) {
        for (Block& block : decoded.blocks) {
            block.simd.reset();
        }
    }
    if (cycles.empty()) {
        return decoded;
    }

    // The fit only refines a reading within the timer's step. So a block that was pre-empted and resumed
    // on another SM, whose cycle counter is unrelated, still gets the right times.
    const std::int64_t step = std::max(1, clock.timer_step_ns);
    const ClockAlignment alignment(std::move(pairs), step);
    decoded.clock_mhz = alignment.clock_mhz();
    for (size_t at = 0; at < decoded.blocks.size(); ++at) {
        Block& block = decoded.blocks[at];
        const auto refined = [&](Ticks reading, std::int64_t cycle) {
            return std::clamp(alignment.to_ns(block.sm, cycle), reading - step, reading + step);
        };
        block.start = refined(block.start, cycles[at].start);
        block.end = std::max(block.start + 1, refined(block.end, cycles[at].end));
    }
    return decoded;
}

} // namespace smscope
