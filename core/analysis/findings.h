#pragma once

#include "core/analysis/kernel_ranking.h"

namespace smscope {

enum class FindingKind {
    tail,
    small_grid,
    low_occupancy,
    near_cliff,
    imbalance,
    block_start_rate,
    gpu_idle,
    queued_behind,
    carveout_conflict,
    cluster_gaps,
    probe_distortion,
};
std::string_view to_string(FindingKind kind);

/// The arguments of one set_knob() call.
struct KnobChange {
    size_t launch = 0;
    std::string key;
    std::string value;
};

struct Finding {
    FindingKind kind = FindingKind::tail;
    std::optional<size_t> launch;
    std::string title; ///< Leads with what could be won: "Tail: 63 µs could be won back".
    std::string text;  ///< The evidence, in this trace's numbers.
    std::optional<Ticks> lost;

    TimeRange where;
    std::vector<int> sms; ///< Empty for all.
    std::string marker;   ///< A label for the timeline at `where.start`; may be empty.

    std::vector<KnobChange> change; ///< What "Try it" applies; may be empty.
    std::string change_label;       ///< "Try 37,888 B"
    std::string change_note;        ///< What the change does to the work, and what it assumes.
    bool change_keeps_work = true;
    std::optional<Ticks> change_gain; ///< How much sooner the whole trace should end with the change.

    std::optional<Ticks> waited; ///< How long the launch was held up, for the kinds that are waits.
    std::vector<size_t> behind;  ///< The launches that it waited for.
    /// Launches of the same kernel and shape that have this finding. `lost` is their sum, and `launch`
    /// is the worst of them.
    std::int64_t repeats = 1;
};

/// Ranked by time at stake. A healthy launch gets none. With a filter, only those of matching launches.
std::vector<Finding> findings_of(const Trace& trace, const Progress& progress = {},
                                 const LaunchFilter& filter = {});

} // namespace smscope
