#pragma once

#include "core/analysis/findings.h"
#include "core/analysis/gpu_use.h"

namespace smscope {

/// One launch as a rule sees it.
struct Suspect {
    Suspect(const Trace& whole, const GpuUse& uses, size_t at)
        : trace(whole), index(at), launch(whole.launches[at]), use(uses.launches[at]),
          device(whole.devices[static_cast<size_t>(launch.device)]), words(words_of(whole, launch.device)) {}

    const Trace& trace;
    size_t index;
    const LaunchTrace& launch;
    const LaunchUse& use;
    const Device& device;
    Words words;

    [[nodiscard]] double span() const { return static_cast<double>(launch.time.length()); }
    /// Whether the blocks' times can be believed.
    [[nodiscard]] bool timed() const { return use.known() && span() > 0 && !launch.measurements->distorted; }
    template <typename Number>
    [[nodiscard]] std::string time(Number ticks) const {
        return format_ticks(static_cast<double>(ticks), trace.unit);
    }
    /// A finding that covers the whole launch.
    [[nodiscard]] Finding finding(FindingKind kind) const {
        return {.kind = kind, .launch = index, .where = launch.time};
    }
};

/// The launch's name, cut in the middle if it would swamp a sentence.
std::string brief_name(const LaunchTrace& launch);

using LaunchRule = std::optional<Finding> (*)(const Suspect&);

// Rules about one launch's times.
std::optional<Finding> find_tail_or_imbalance(const Suspect& suspect);
std::optional<Finding> find_slow_starts(const Suspect& suspect);
std::optional<Finding> find_unreached_sms(const Suspect& suspect);
std::optional<Finding> find_distortion(const Suspect& suspect);

// Rules whose answer is the same for every launch of a kernel and shape.
std::optional<Finding> find_low_occupancy(const Suspect& suspect);
std::optional<Finding> find_near_cliff(const Suspect& suspect);

// Rules about what happens between launches.
std::vector<Finding> find_waits(const Trace& trace, const GpuUse& use, const Progress& progress);
std::vector<Finding> find_idle_time(const Trace& trace, const GpuUse& use);

} // namespace smscope
