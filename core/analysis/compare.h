#pragma once

#include "core/base/progress.h"
#include "core/trace/trace.h"

namespace smscope {

/// One figure in both traces.
struct ComparisonRow {
    /// Only times get a verdict: more occupancy is not better by itself.
    enum class Verdict { none, better, worse };

    std::string section; ///< Empty for the whole trace, else the kernel's name.
    std::string key;     ///< For programs: "duration_ns".
    std::string label;   ///< For people: "Duration".
    std::string a;       ///< "207.4 µs"; empty when that trace cannot tell.
    std::string b;
    std::optional<double> a_value;
    std::optional<double> b_value;
    std::string change; ///< "-63.2 µs (-30%)"; may be empty even if `changed`.
    bool changed = false;
    Verdict verdict = Verdict::none;
};

struct Comparison {
    std::string headline; ///< "B takes 144.2 µs, 30% less than A's 207.4 µs."
    /// The whole trace first, then kernel by kernel, with repeats grouped and the largest change first.
    std::vector<ComparisonRow> rows;
    std::vector<Note> notes;
};

/// `a` is the baseline. Kernels are matched by name and, where the names differ, by order.
Comparison compare(const Trace& a, const Trace& b, const Progress& progress = {});

} // namespace smscope
