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

/// Pairs one warp's inner stamps into intervals.
class IntervalReader {
public:
    IntervalReader(const WarpTimes& warp, std::vector<Interval>& out)
        : warp_(warp), out_(out), now_ns_(warp.start_ns), boundary_ns_(warp.start_ns) {}

    void read(Stamp stamp) {
        // Lanes that have diverged share the slots, so a later slot can hold an earlier time.
        now_ns_ = warp_.end_ns -
                  std::clamp<std::int64_t>(ns_before(warp_.end_ns, stamp), 0, warp_.end_ns - now_ns_);
        const auto event = static_cast<Event>(stamp.detail() >> event_shift);
        if (event == Event::wait_begins) {
            wait_ = begun(IntervalKind::dependency_wait, stamp, now_ns_);
        } else if (event == Event::wait_ends) {
            close(wait_);
        } else if (event == Event::turn_ends) {
            close(turn_);
            turn_ = begun(IntervalKind::turn, stamp, boundary_ns_);
            close(turn_);
        } else {
            close(turn_);
            boundary_ns_ = now_ns_;
            if (event == Event::turn_begins) {
                turn_ = begun(IntervalKind::turn, stamp, now_ns_);
            }
        }
    }

    /// For a warp all of whose stamps were read: its last turn may have ended only with the warp.
    void read_end() {
        now_ns_ = warp_.end_ns;
        close(turn_);
    }

private:
    [[nodiscard]] Interval begun(IntervalKind kind, Stamp stamp, std::int64_t start_ns) const {
        return {.block = warp_.block,
                .warp = static_cast<std::uint16_t>(warp_.warp),
                .site = static_cast<std::uint16_t>(stamp.detail() % most_sites),
                .kind = kind,
                .start_ns = start_ns};
    }

    void close(std::optional<Interval>& open) {
        if (open) {
            open->end_ns = now_ns_;
            boundary_ns_ = open->kind == IntervalKind::turn ? now_ns_ : boundary_ns_;
            out_.push_back(*open);
            open.reset();
        }
    }

    const WarpTimes& warp_;
    std::vector<Interval>& out_;
    std::int64_t now_ns_;
    std::int64_t boundary_ns_; ///< Where a turn began, if only its end is stamped.
    std::optional<Interval> turn_;
    std::optional<Interval> wait_;
};

void read_turns(std::span<const std::byte> record, std::uint32_t budget, WarpTimes& warp,
                LaunchRecords& out) {
    const auto counts = read_slot<StampCounts>(record, counts_slot);
    const std::size_t first = out.intervals.size();
    IntervalReader reader(warp, out.intervals);
    for (std::uint32_t i = 0; i < std::min(counts.stamps, budget); ++i) {
        reader.read(read_slot<Stamp>(record, first_inner_slot + i));
    }
    if (counts.stamps <= budget) {
        reader.read_end();
    }

    const std::span<Interval> added = std::span(out.intervals).subspan(first);
    std::ranges::stable_sort(added, {}, &Interval::start_ns);
    const std::uint32_t kept_turns = std::ranges::count(added, IntervalKind::turn, &Interval::kind);
    warp.turns = std::max(kept_turns, counts.turns);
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
    PhaseLog phases = layout.phases;
    phases.address = records + layout.phases_offset();
    return {.records = records,
            .tag_bits = (tag & last_tag) << stamp_tag_shift,
            .last_record = static_cast<std::uint32_t>(count - 1),
            .warps_per_block = layout.warps_per_block,
            .phases = phases};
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
                read_turns(record, layout.stamp_budget, warp, out);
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
