#include "gpu/cuda/twin/records.h"

#include "gpu/cuda/twin/stamp.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <optional>

namespace smscope::twin {
namespace {

template <class T>
T read_slot(std::span<const std::byte> record, std::uint64_t slot) {
    T value;
    std::memcpy(&value, record.data() + slot * sizeof(Stamp), sizeof value);
    return value;
}

/// A stamp holds only the low bits of its time. Returns how long before `time_ns` it was, or after if
/// negative.
std::int64_t ns_before(std::int64_t time_ns, Stamp stamp) {
    constexpr unsigned unknown_bits = 64 - stamp_time_bits;
    return static_cast<std::int64_t>((static_cast<std::uint64_t>(time_ns) - stamp.time()) << unknown_bits) >>
           unknown_bits;
}

/// Pairs a warp's inner stamps into intervals, and counts its turns.
void read_intervals(std::span<const std::byte> record, std::uint32_t budget, WarpTimes& warp,
                    LaunchRecords& out) {
    std::optional<std::size_t> open_turn;
    std::optional<std::size_t> open_wait;
    std::int64_t now_ns = warp.start_ns;
    std::uint32_t kept_turns = 0;
    const auto close = [&](std::optional<std::size_t>& open) {
        if (open) {
            out.intervals[*open].end_ns = now_ns;
            open.reset();
        }
    };
    const auto begin = [&](IntervalKind kind, Stamp stamp) {
        out.intervals.push_back({.block = warp.block,
                                 .warp = static_cast<std::uint16_t>(warp.warp),
                                 .site = static_cast<std::uint16_t>(stamp.detail() % most_sites),
                                 .kind = kind,
                                 .start_ns = now_ns,
                                 .end_ns = warp.end_ns});
        return out.intervals.size() - 1;
    };

    const auto counts = read_slot<StampCounts>(record, counts_slot);
    for (std::uint32_t i = 0; i < std::min(counts.stamps, budget); ++i) {
        const auto stamp = read_slot<Stamp>(record, first_inner_slot + i);
        // Lanes that have diverged share the slots, so a later slot can hold an earlier time.
        now_ns =
            warp.end_ns - std::clamp<std::int64_t>(ns_before(warp.end_ns, stamp), 0, warp.end_ns - now_ns);
        switch (static_cast<Event>(stamp.detail() >> event_shift)) {
        case Event::turn_begins:
            close(open_turn);
            open_turn = begin(IntervalKind::turn, stamp);
            ++kept_turns;
            break;
        case Event::loop_ends:
            close(open_turn);
            break;
        case Event::wait_begins:
            close(open_wait);
            open_wait = begin(IntervalKind::dependency_wait, stamp);
            break;
        case Event::wait_ends:
            close(open_wait);
            break;
        }
    }

    warp.turns = std::max(kept_turns, counts.turns);
    if (counts.stamps > budget) {
        // The budget ran out, so the ends of those still open were lost.
        if (open_wait && open_turn && *open_wait < *open_turn) {
            std::swap(open_wait, open_turn);
        }
        for (const std::optional<std::size_t>& open : {open_wait, open_turn}) {
            if (open) {
                kept_turns -= out.intervals[*open].kind == IntervalKind::turn ? 1 : 0;
                out.intervals.erase(out.intervals.begin() + *open);
            }
        }
    }
    out.turns_past_budget += warp.turns - kept_turns;
}

} // namespace

std::uint32_t RecordLayout::record_bytes() const {
    const std::uint32_t slots = stamp_budget == 0 ? end_slot + 1 : first_inner_slot + stamp_budget + 1;
    return (slots * sizeof(Stamp) + record_alignment - 1) / record_alignment * record_alignment;
}

std::uint64_t RecordLayout::records() const {
    return depth == Depth::blocks ? blocks : blocks * warps_per_block;
}

AddedParameter added_parameter(const RecordLayout& layout, std::uint64_t records, std::uint32_t tag) {
    const std::uint64_t count =
        std::clamp<std::uint64_t>(layout.records(), 1, std::numeric_limits<std::uint32_t>::max());
    return {.records = records,
            .tag_bits = (tag & last_tag) << stamp_tag_shift,
            .last_record = static_cast<std::uint32_t>(count - 1),
            .warps_per_block = layout.warps_per_block};
}

LaunchRecords decode(const RecordLayout& layout, std::span<const std::byte> bytes, std::uint32_t tag) {
    const std::uint64_t record_bytes = layout.record_bytes();
    const std::uint32_t per_block = layout.depth == Depth::blocks ? 1 : layout.warps_per_block;
    const bool fits_record =
        (first_inner_slot + std::uint64_t{layout.stamp_budget}) * sizeof(Stamp) < record_bytes;
    const bool readable = per_block > 0 && (layout.stamp_budget == 0 || fits_record);
    const std::uint64_t held =
        readable ? std::min(layout.blocks, bytes.size() / record_bytes / per_block) : 0;

    LaunchRecords out;
    out.unstarted_blocks = layout.blocks - held;
    out.blocks.reserve(held);
    for (std::uint64_t index = 0; index < held; ++index) {
        BlockTimes block{.block = static_cast<std::uint32_t>(index),
                         .start_ns = std::numeric_limits<std::int64_t>::max(),
                         .end_ns = std::numeric_limits<std::int64_t>::min()};
        std::uint32_t started = 0;
        std::uint32_t ended = 0;
        for (std::uint32_t i = 0; i < per_block; ++i) {
            const std::span<const std::byte> record = bytes.subspan((index * per_block + i) * record_bytes);
            const auto start = read_slot<Stamp>(record, start_slot);
            if (start.tag() != tag) {
                continue;
            }
            ++started;
            const auto end_ns = read_slot<std::int64_t>(record, end_slot);
            const std::int64_t duration_ns = ns_before(end_ns, start);
            if (end_ns <= 0 || duration_ns < 0) {
                continue;
            }
            ++ended;
            WarpTimes warp{
                .block = block.block, .warp = i, .start_ns = end_ns - duration_ns, .end_ns = end_ns};
            block.sm = start.detail();
            block.start_ns = std::min(block.start_ns, warp.start_ns);
            block.end_ns = std::max(block.end_ns, warp.end_ns);
            if (layout.stamp_budget > 0) {
                read_intervals(record, layout.stamp_budget, warp, out);
            }
            if (layout.depth != Depth::blocks) {
                out.warps.push_back(warp);
            }
        }
        if (ended == per_block) {
            out.blocks.push_back(block);
        } else if (started > 0) {
            ++out.unfinished_blocks;
        } else {
            ++out.unstarted_blocks;
        }
    }
    return out;
}

} // namespace smscope::twin
