#pragma once

#include "core/analysis/kernel_pairs.h"
#include "core/analysis/quantity.h"
#include "core/base/progress.h"

namespace smscope {

/// Times closer than this count as the same: two runs of one kernel differ by as much.
inline constexpr double same_time_share = 0.01;

/// One figure in both traces.
struct ComparisonRow {
    /// Only the whole's duration and a kernel's time per launch get a verdict: more occupancy is not better
    /// by itself.
    enum class Verdict { none, better, worse };

    std::string kernel; ///< Empty for the whole trace; "a / b" where the names differ.
    Quantity a;
    Quantity b;
    bool changed = false;
    Verdict verdict = Verdict::none;
};

/// core/text/comparison_text.h words it.
struct Comparison {
    /// The whole trace first, starting with its duration. Then kernel by kernel, with repeats grouped and the
    /// largest change first.
    std::vector<ComparisonRow> rows;
    std::vector<Note> notes;
};

/// `a` is the baseline. Kernels are matched by name and, where the names differ, by order.
Comparison compare(const TracePart& a, const TracePart& b, const Progress& progress = {});

} // namespace smscope
