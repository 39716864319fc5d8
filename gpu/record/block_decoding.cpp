#include "gpu/record/block_decoding.h"

#include "core/trace/clock_alignment.h"
#include "gpu/record/spool/hook_records.h"

#include <algorithm>
#include <cstring>

namespace smscope {
namespace {

/// The number nearest to `near` whose low `bits` are those of `low`.
std::int64_t widen(std::uint64_t low, int bits, std::int64_t near) {
    const int unused = 64 - bits;
    return near + (static_cast<std::int64_t>((low - static_cast<std::uint64_t>(near)) << unused) >> unused);
}

size_t record_stride(spool::Hooks hooks) {
    return hooks == spool::Hooks::starts_and_ends ? sizeof(spool::BlockStartAndEnd)
                                                  : sizeof(spool::BlockStart);
}

} // namespace

size_t record_bytes(spool::Hooks hooks, std::int64_t blocks) {
    return record_stride(hooks) * (hooks == spool::Hooks::first_block ? 1 : static_cast<size_t>(blocks));
}

DecodedBlocks decode_blocks(std::string_view records, spool::Hooks hooks, const spool::Clock& clock) {
    // More pairs than this make a fit slower, and no better.
    constexpr size_t most_pairs = 16'384;
    const size_t stride = record_stride(hooks);
    const size_t count = records.size() / stride;
    const size_t pair_period = count / most_pairs + 1;

    DecodedBlocks decoded{.has_ends = hooks == spool::Hooks::starts_and_ends};
    decoded.blocks.reserve(count);
    std::vector<TimeRange> cycles;
    cycles.reserve(count);
    std::vector<std::vector<ClockPair>> pairs;
    std::vector<size_t> seen;
    for (size_t index = 0; index < count; ++index) {
        spool::BlockStartAndEnd record{};
        std::memcpy(&record, records.data() + index * stride, stride);
        const auto sm = static_cast<std::uint16_t>(record.start.clock_and_sm);
        if (record.start.timer_and_slot == 0 || sm >= max_sm_count) {
            continue;
        }
        if (sm >= pairs.size()) {
            pairs.resize(sm + 1);
            seen.resize(sm + 1);
        }
        const std::int64_t near = pairs[sm].empty() ? 0 : pairs[sm].front().clock;
        const ClockPair start{
            widen(record.start.clock_and_sm >> (64 - spool::clock_bits), spool::clock_bits, near),
            widen(record.start.timer_and_slot >> (64 - spool::timer_bits), spool::timer_bits, clock.gpu_ns)};
        const bool ended = record.end_timer != 0;
        const ClockPair end = ended ? ClockPair{widen(record.end_clock, spool::clock_bits, start.clock),
                                                widen(record.end_timer, spool::timer_bits, start.ns)}
                                    : start;
        if (seen[sm]++ % pair_period == 0) {
            pairs[sm].push_back(start);
            if (ended) {
                pairs[sm].push_back(end);
            }
        }
        decoded.has_ends = decoded.has_ends && ended;
        decoded.blocks.push_back({start.ns, end.ns, static_cast<std::uint32_t>(index), sm,
                                  static_cast<std::uint16_t>(record.start.timer_and_slot & 0xff)});
        cycles.push_back({start.clock, end.clock});
    }
    if (decoded.blocks.empty()) {
        return {};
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
