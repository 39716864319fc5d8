#pragma once

#include "core/trace/trace.h"

namespace smscope {

/// What a warp wrote as it passed one of the macros for phases.
struct PhaseStamp {
    enum class Kind : std::uint8_t { begin, end, mark };
    /// Of %globaltimer, the low bits that a stamp keeps.
    static constexpr unsigned timer_bits = 52;

    std::uint64_t timer = 0;
    std::int64_t number = WarpRange::no_number;
    std::uint32_t block = 0;
    std::uint16_t warp = 0;
    std::uint16_t label = 0; ///< Index into Inside::labels.
    Kind kind = Kind::mark;
};

/// The stamps that became no phase.
struct UnpairedStamps {
    std::int64_t begins = 0;
    std::int64_t ends = 0;
};

/// Pairs the stamps, and adds their phases to `inside`, unsorted. Each warp's must be in the order in which
/// it wrote them. An end closes the warp's latest open phase of its label and, if it has one, its number.
///
/// `blocks` are in %globaltimer's time. A phase is kept within its block, whose ends may come from another
/// clock, and is left out if its block is not among them.
UnpairedStamps add_phases(std::vector<PhaseStamp> stamps, std::span<const Block> blocks, Inside& inside);

/// In a log that was full, a phase that is still open has most likely lost its end: this returns how many
/// have. The other stamps get a note.
std::int64_t account_for(UnpairedStamps unpaired, bool log_was_full, std::vector<Note>& notes);

} // namespace smscope
