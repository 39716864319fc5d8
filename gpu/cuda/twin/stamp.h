#pragma once

// The bits of a record, which the stubs write and the decoder reads.

#include <cstdint>

namespace smscope::twin {

/// A stamp's second word is time << 22 | tag << 12 | detail, where time is the timer's high word. A
/// start's detail is its SM. An inner stamp has no tag, so it can never pass for a start.
inline constexpr unsigned stamp_tag_shift = 12;
inline constexpr unsigned stamp_time_shift = 22;
inline constexpr unsigned stamp_time_bits = 64 - stamp_time_shift;

struct Stamp {
    std::uint32_t time_low = 0;
    std::uint32_t rest = 0;

    [[nodiscard]] std::uint32_t tag() const {
        return (rest & ((1U << stamp_time_shift) - 1)) >> stamp_tag_shift;
    }
    [[nodiscard]] std::uint32_t detail() const { return rest & ((1U << stamp_tag_shift) - 1); }
    [[nodiscard]] std::uint64_t time() const {
        return std::uint64_t{rest >> stamp_time_shift} << 32 | time_low;
    }
};

/// An inner stamp's detail is event << 9 | site. A loop stamps either where its turns begin or where they
/// end.
enum class Event : std::uint8_t { turn_begins, turn_ends, between_loops, wait_begins, wait_ends };
inline constexpr unsigned event_shift = 9;
inline constexpr std::uint32_t most_sites = 1U << event_shift;

/// Of a warp's inner stamps and turns, past the budget or not.
struct StampCounts {
    std::uint32_t stamps = 0;
    std::uint32_t turns = 0;
};

/// A record is slots of 8 bytes. What is not a Stamp lies in an odd one, where no record's start can.
enum RecordSlot : std::uint32_t {
    start_slot = 0,
    end_slot = 1, ///< The whole of %globaltimer. An earlier launch's lies before the start.
    counts_slot = 3,
    /// The budget's stamps begin here. One more follows them, which every stamp past the budget overwrites.
    first_inner_slot = 4,
};

} // namespace smscope::twin
