#pragma once

#include "core/analysis/findings.h"

namespace smscope {

/// One launch, with what a rule needs to know around it.
struct ExaminedLaunch {
    ExaminedLaunch(const Trace& whole, const GpuUse& uses, LaunchIndex at)
        : trace(whole), index(at), launch(whole.launches[at]), use(uses.launches[at]),
          device(whole.devices[static_cast<size_t>(launch.device)]) {}

    const Trace& trace;
    LaunchIndex index;
    const LaunchTrace& launch;
    const LaunchUse& use;
    const Device& device;

    [[nodiscard]] double span() const { return static_cast<double>(launch.time.length()); }
    [[nodiscard]] bool has_true_times() const {
        return use.known() && span() > 0 && !launch.measurements->distorted;
    }
    /// A finding that covers the whole launch.
    [[nodiscard]] Finding finding(FindingKind kind, Evidence evidence) const {
        return {.kind = kind, .launch = index, .where = launch.time, .evidence = std::move(evidence)};
    }
};

using LaunchRule = std::optional<Finding> (*)(const ExaminedLaunch&);

// Rules about one launch's times.
std::optional<Finding> find_tail_or_imbalance(const ExaminedLaunch& examined);
std::optional<Finding> find_slow_starts(const ExaminedLaunch& examined);
std::optional<Finding> find_unreached_sms(const ExaminedLaunch& examined);
std::optional<Finding> find_distortion(const ExaminedLaunch& examined);

// Rules whose answer is the same for every launch of a kernel and shape.
std::optional<Finding> find_low_occupancy(const ExaminedLaunch& examined);
std::optional<Finding> find_near_cliff(const ExaminedLaunch& examined);

// Rules about what happens between launches.
/// Also finds squeezes, since it knows each launch's neighbours.
std::vector<Finding> find_waits(const Trace& trace, const GpuUse& use, const Scope& scope,
                                const Progress& progress);
std::vector<Finding> find_idle_time(const Trace& trace, const GpuUse& use, const Scope& scope);
std::vector<Finding> find_tiny_kernels(const Trace& trace, const GpuUse& use, const Scope& scope);

/// When to look for a squeeze: a moment at which the launch still had blocks to start, if there is one.
std::optional<Ticks> moment_of_squeeze(const ExaminedLaunch& examined);
/// `neighbours` are the other launches that ran at that moment.
std::optional<Finding> find_squeeze(const ExaminedLaunch& examined, Ticks moment,
                                    std::vector<LaunchIndex> neighbours);

/// The nearest value of each resource that fits another block. Empty if the grid has none to add.
std::vector<Gain> residency_gains(const ExaminedLaunch& examined);
/// The one of them that is only a little below what the launch uses.
std::optional<Gain> nearby_gain(const ExaminedLaunch& examined);

} // namespace smscope
