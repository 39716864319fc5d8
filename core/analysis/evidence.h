#pragma once

#include "core/analysis/host_activity.h"
#include "core/analysis/inside_evidence.h"
#include "core/scenario/advice.h"
#include "core/trace/trace.h"

#include <variant>

// The numbers behind each kind of finding, beyond those that Finding and the trace hold. Times are in the
// trace's ticks. core/text/finding_text.cpp words them.
namespace smscope::evidence {

struct Tail {
    std::int64_t blocks = 0;
    std::int64_t slots = 0; ///< Blocks that the GPU holds at once.
    double drain = 0;       ///< How long the mean slot stood empty after the last block started.
};

/// A tail that a few long blocks make.
struct Imbalance {
    std::int64_t blocks = 0;
    std::int64_t stragglers = 0; ///< Still running when blocks of usual length would all have ended.
    Ticks median_length = 0;
    Block last_to_end;
};

/// Blocks end faster than the GPU starts others, so slots stay empty.
struct ShortBlocks {
    double mean_length = 0;
    double starts_per_us = 0;
    double resident_per_sm = 0;
};

/// As ShortBlocks, for a launch whose blocks' ends were not measured.
struct ManyBlocks {
    std::int64_t blocks = 0;
    double time_to_start_them = 0;
};

/// Of a small grid, or of clusters that leave gaps.
struct UnreachedSms {
    std::int64_t blocks = 0;
    int sms_reached = 0;
    int sms_allowed = 0;
    double share_lost = 0;
};

struct LowOccupancy {
    Occupancy theory;
    Resource limiter = Resource::warps;
    int blocks_by_other_resources = 0;
    std::optional<Gain> gain; ///< Unless a NearCliff tells of it.
};

/// A little less of one resource would fit another block.
struct NearCliff {
    int value = 0;
    int blocks_per_sm = 0;
    Gain gain;
};

struct IdleGpu {
    /// What filled most of the longest gap, or of all gaps together.
    enum class Cause { unknown, copy, host_call, late_launch, host_work };
    /// Where most of the time in copies went.
    enum class Copies { unknown, pageable, pinned, managed, on_device };

    Ticks elapsed = 0;
    std::int64_t gaps = 0;
    Ticks late = 0; ///< Of all gaps, until the host had issued the next launch.
    Ticks copying = 0;
    Ticks recorders = 0; ///< Idle time that recording may have caused. No other figure counts it.
    Cause main_cause = Cause::unknown;
    Cause longest_gap_cause = Cause::unknown;
    Span longest_gap_span;        ///< The copy or the host call.
    HostActivity host;            ///< During the longest gap.
    bool ends_with_scope = false; ///< The longest gap does, so no launch follows it there.
    Copies copies = Copies::unknown;
};

/// Neighbours held slots that the launch would have had alone, so it took more waves.
struct Squeezed {
    std::int64_t blocks = 0;
    std::int64_t slots_alone = 0;
    std::int64_t slots = 0;
};

/// Of all chains of tiny kernels on a GPU.
struct TinyKernels {
    std::int64_t chains = 0;
    std::int64_t launches = 0;
    Ticks kernel_time = 0;
    Ticks elapsed = 0;
    std::int64_t longest_chain = 0; ///< In launches.
};

struct Queued {
    WaitReason reason = WaitReason::resources;
};

/// SMs had room, but too small a shared memory configuration.
struct CarveoutConflict {
    int locked_sms = 0;
    int needed_config = 0;
    int found_config = 0;
};

struct Distortion {
    std::optional<double> slowdown;          ///< Recorded time over unrecorded.
    std::optional<int> probed_blocks_per_sm; ///< Set if fewer than the kernel alone gets.
};

} // namespace smscope::evidence

namespace smscope {

using Evidence =
    std::variant<evidence::Tail, evidence::Imbalance, evidence::ShortBlocks, evidence::ManyBlocks,
                 evidence::UnreachedSms, evidence::LowOccupancy, evidence::NearCliff, evidence::IdleGpu,
                 evidence::Queued, evidence::Squeezed, evidence::TinyKernels, evidence::CarveoutConflict,
                 evidence::Distortion, evidence::InsideBlocks>;

} // namespace smscope
