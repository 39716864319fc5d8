#pragma once

#include "gpu/cuda/twin/code/scratch.h"
#include "gpu/cuda/twin/stamp.h"
#include "gpu/cuda/twin/twin.h"

namespace smscope::twin {

/// What every stub of one twin has in common.
struct StubPlan {
    const Architecture* architecture = nullptr;
    Scratch scratch;
    Ranks ranks;
    RecordLayout layout;                ///< Only its depth and budget count.
    std::uint32_t parameter_offset = 0; ///< The AddedParameter's, in constant bank 0.

    [[nodiscard]] Assembler assembler(Position origin) const {
        return {*architecture, scratch.scoreboard, origin};
    }
};

/// An inner stub keeps borrowed registers in so many bytes below the stack pointer.
inline constexpr std::uint32_t stub_stack_bytes = 16;

/// Runs before the kernel's first instruction, which lies at `body`.
void write_entry_stub(Assembler& out, const StubPlan& plan, Position body);
/// Runs when all of a warp's active lanes leave, and ends with the EXIT.
void write_exit_stub(Assembler& out, const StubPlan& plan);
/// Runs anywhere, and leaves every register and predicate as it was.
void write_inner_stub(Assembler& out, const StubPlan& plan, Event event, std::uint32_t site);

} // namespace smscope::twin
