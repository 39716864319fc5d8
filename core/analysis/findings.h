#pragma once

#include "core/analysis/evidence.h"
#include "core/analysis/kernel_ranking.h"
#include "core/analysis/offer.h"

namespace smscope {

/// docs/findings.md says when each is found.
enum class FindingKind {
    tail,
    small_grid,
    low_occupancy,
    near_cliff,
    imbalance,
    block_start_rate,
    gpu_idle,
    queued_behind,
    squeezed,
    tiny_kernels,
    carveout_conflict,
    cluster_gaps,
    dependency_wait,
    persistent_kernel,
    probe_distortion,
};
std::string_view to_string(FindingKind kind);
/// Such a finding sums over a GPU's time, and its launch only marks a place.
bool is_of_whole_gpu(FindingKind kind);

/// Something in a trace that is worth the reader's attention, as data. core/text/finding_text.h words it.
struct Finding {
    FindingKind kind = FindingKind::tail;
    std::optional<LaunchIndex> launch;
    TimeRange where;
    std::vector<int> sms; ///< Empty for all.
    Evidence evidence;

    std::optional<Ticks> lost;       ///< What a cure could win back.
    std::optional<Ticks> waited;     ///< How long the launch was held up, for the kinds that are waits.
    std::vector<LaunchIndex> behind; ///< The launches that it waited for, or that squeezed it.

    /// Launches of the same kernel and shape that have this finding. `lost` and `waited` are their sums, and
    /// the rest is of the worst of them.
    std::int64_t repeats = 1;
    std::optional<Offer> offer;

    [[nodiscard]] Ticks at_stake() const { return lost.value_or(waited.value_or(0)); }
};

/// Ranked by time at stake. A healthy launch gets none. With a filter, only those of matching launches
/// whose place lies in its scope.
std::vector<Finding> findings_of(const Trace& trace, const GpuUse& use, const Progress& progress = {},
                                 const LaunchFilter& filter = {});

} // namespace smscope
