#pragma once

#include "core/scenario/run_method.h"
#include "core/scenario/scenario.h"

namespace smscope {

/// How much a scenario computes, however that is cut into blocks. Times compete only where this is equal.
struct Work {
    /// The launches that pose one problem.
    struct Part {
        /// Threads times their block's µs where a block's time is given, or else a count of launches.
        double amount = 0;
        double rounding = 0; ///< How much of that may come of rounding a grid up to whole blocks.
        double threads = 0;  ///< 0 for a count of launches.
    };

    std::map<std::string, Part> parts; ///< By the problem, in words; empty words for plain threads.
    std::string_view thread_word = "thread";
};

/// Fails if a launch does not resolve.
Work work_of(const Scenario& scenario, const Device& device, RunMethod method);

/// Equal but for rounding, and for `tolerance`, which is a share of the larger.
bool is_same_work(const Work& a, const Work& b, double tolerance = 0);

/// "152,064 threads for 80 µs each", "all-pairs of 10,000 elements"
std::string to_string(const Work& work);

} // namespace smscope
