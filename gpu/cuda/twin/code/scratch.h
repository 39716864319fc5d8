#pragma once

// Which registers the stubs work in. Where the kernel can have more at no cost, they get their own. Otherwise
// they borrow two pairs, and must first be sure that no earlier instruction will still read or write them.
// The compiler leaves out a scoreboard wherever the kernel itself needs none, so the rewriter adds one to
// every queued instruction that may use those pairs, and the stubs wait for it.

#include "gpu/cuda/twin/code/assembler.h"

namespace smscope::twin {

/// Before the kernel's first instruction every register is free. The entry stub works in those below this.
inline constexpr Register entry_registers = 12;

struct Scratch {
    Pair record; ///< The record's address. If it is the stubs' own, it is kept from the entry on.
    Pair value;
    Pair slot; ///< An inner stamp's address. If borrowed, it is `record`.
    bool borrowed = false;
    unsigned registers = 0; ///< The twin's count.

    Scoreboard scoreboard = 0; ///< The one that the kernel uses least.
    // What a stub waits for before it borrows.
    unsigned busy_scoreboards = 0;
    unsigned busy_cycles = 0;
};

struct RegisterUse {
    unsigned registers = 0;
    bool calls_out = false; ///< To code in another section, whose registers are not known.
    bool has_sites = false;
};

/// May add scoreboards to `code`. Refuses a kernel that has no two pairs that can be made safe.
[[nodiscard]] Scratch choose_scratch(const Architecture& architecture, Code& code, const RegisterUse& use);

} // namespace smscope::twin
