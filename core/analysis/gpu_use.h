#pragma once

#include "core/analysis/scope.h"
#include "core/base/progress.h"

#include <span>

namespace smscope {

/// How one launch used its GPU, from its blocks or else from the wave model.
struct LaunchUse {
    std::int64_t blocks = 0; ///< 0 when nothing is known of them, or some were dropped.
    int sms = 0;             ///< That held one of its blocks.
    int allowed_sms = 0;     ///< That it was allowed: fewer than all in a green context.
    std::int64_t slots = 0;  ///< Blocks that those SMs held at once.
    Ticks last_start = 0;
    double block_time = 0; ///< Summed over blocks.
    double sm_time = 0;    ///< Summed over SMs.

    // Time that another launch made use of is not lost, and counts in neither of these.
    double unreached = 0; ///< Ticks of the whole GPU, on SMs that it was allowed but never reached.
    double drain = 0;     ///< How long its mean slot stood empty after the last block started.

    [[nodiscard]] bool known() const { return blocks > 0; }
};

/// A stretch of one device's time in which no launch starts or ends.
struct Stretch {
    TimeRange time;
    int running = 0;
    int unknown = 0;              ///< Of those running, how many have no known blocks.
    std::int64_t sms = 0;         ///< Reached, summed over those running.
    std::int64_t allowed_sms = 0; ///< Likewise.
    double busy_sms = 0;          ///< Their mean counts of busy SMs, summed.
    Ticks recorders = 0;          ///< If none is running: how much of it recording may have caused.
};

/// What the findings, the time split and the ranking all start from. Never lays out blocks.
struct GpuUse {
    struct OneDevice {
        std::vector<LaunchIndex> launches; ///< By start.
        std::vector<Stretch> stretches;    ///< From the first start to the last end, with no hole.
    };

    std::vector<LaunchUse> launches;
    std::vector<OneDevice> devices;
};

GpuUse gpu_use(const Trace& trace, const Progress& progress);

/// A device's stretches, cut to a scope's time. The GPU is idle in what that has before and after them.
class StretchesInScope {
public:
    StretchesInScope(const GpuUse::OneDevice& device, const Scope& scope);

    [[nodiscard]] std::span<const Stretch> all() const { return cut_ ? *cut_ : whole_; }
    [[nodiscard]] Ticks elapsed() const {
        return all().empty() ? 0 : all().back().time.end - all().front().time.start;
    }

private:
    const std::vector<Stretch>& whole_;
    std::optional<std::vector<Stretch>> cut_;
};

/// For lengths, which are never negative. Saturates, since a file can claim any times.
Ticks add_ticks(Ticks a, Ticks b);

} // namespace smscope
