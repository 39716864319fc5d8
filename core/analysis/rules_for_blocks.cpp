#include "core/analysis/finding_rules.h"
#include "core/analysis/rules_for_turns.h"
#include "core/base/math.h"
#include "core/trace/launch_stats.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace smscope {
namespace {

Ticks length_of(const Block& block) {
    return block.end - block.start;
}

/// The SMs that held a block of the launch which ended after `time`.
std::set<int> sms_busy_after(const LaunchTrace& launch, Ticks time) {
    std::set<int> sms;
    for (const Block& block : launch.blocks) {
        if (block.end > time) {
            sms.insert(block.sm);
        }
    }
    return sms;
}

/// Empty if the launch's blocks are not stored, or it was allowed only some SMs, whose ids are unknown.
std::vector<int> unreached_sms(const ExaminedLaunch& examined) {
    if (examined.use.allowed_sms < examined.device.sm_count) {
        return {};
    }
    const std::set<int> reached = sms_busy_after(examined.launch, INT64_MIN);
    std::vector<int> unreached;
    for (int sm = 0; sm < examined.device.sm_count && !reached.empty(); ++sm) {
        if (!reached.contains(sm)) {
            unreached.push_back(sm);
        }
    }
    return unreached;
}

Ticks median_length(const std::vector<Block>& blocks) {
    std::vector<Ticks> lengths(blocks.size());
    std::ranges::transform(blocks, lengths.begin(), length_of);
    return static_cast<Ticks>(median(std::move(lengths), Middle::lower));
}

/// A drain is an imbalance if cutting every block to twice the median would remove half of it.
std::optional<Finding> imbalance_behind_drain(const ExaminedLaunch& examined) {
    const std::vector<Block>& blocks = examined.launch.blocks;
    if (blocks.size() < 3 || examined.launch.detail != BlockDetail::complete) {
        return {};
    }
    const Ticks median = median_length(blocks);
    Ticks end_if_cut = examined.use.last_start;
    for (const Block& block : blocks) {
        const bool is_long = length_of(block) / 2 > median;
        end_if_cut = std::max(end_if_cut, is_long ? block.start + 2 * median : block.end);
    }
    if (static_cast<double>(examined.launch.time.end - end_if_cut) < examined.use.drain / 2) {
        return {};
    }
    const auto straggles = [&](const Block& block) { return block.end > end_if_cut; };
    const evidence::Imbalance imbalance{.blocks = examined.use.blocks,
                                        .stragglers = std::ranges::count_if(blocks, straggles),
                                        .median_length = median,
                                        .last_to_end = std::ranges::max(blocks, {}, &Block::end)};
    Finding finding = examined.finding(FindingKind::imbalance, imbalance);
    finding.lost = std::llround(examined.use.drain);
    finding.where.start = end_if_cut;
    const std::set<int> sms = sms_busy_after(examined.launch, end_if_cut);
    finding.sms.assign(sms.begin(), sms.end());
    return finding;
}

/// Starting blocks sets a launch's time if it goes on for this much of it.
constexpr double least_starting_share = 0.75;

/// Without measured ends, only the GPU's rate of starting blocks can tell.
std::optional<Finding> too_many_to_start(const ExaminedLaunch& examined) {
    const Scheduling& scheduling = examined.device.scheduling;
    const double needed = static_cast<double>(examined.use.blocks) * scheduling.start_interval_ns;
    if (!scheduling.checked || needed < least_starting_share * examined.span()) {
        return {};
    }
    return examined.finding(FindingKind::block_start_rate, evidence::ManyBlocks{examined.use.blocks, needed});
}

std::optional<Finding> too_short_to_fill_slots(const ExaminedLaunch& examined) {
    constexpr double short_block_ns = 2000;
    constexpr double most_fill = 0.65;
    const LaunchUse& use = examined.use;
    const auto blocks = static_cast<double>(use.blocks);
    const auto starting = static_cast<double>(use.last_start - examined.launch.time.start);
    const double mean_length = use.block_time / blocks;
    const double resident = use.block_time / std::max(starting, 1.0);
    const double fill = resident / static_cast<double>(use.slots);
    // Other launches can also keep slots empty, but then blocks start far more slowly than this.
    const bool starts_fast = starting / blocks * static_cast<double>(use.slots) < 4 * short_block_ns;
    if (mean_length > short_block_ns || fill > most_fill ||
        starting < least_starting_share * examined.span() || !starts_fast) {
        return {};
    }
    const evidence::ShortBlocks short_blocks{.mean_length = mean_length,
                                             .starts_per_us = 1000 * blocks / starting,
                                             .resident_per_sm = resident / use.sms};
    Finding finding = examined.finding(FindingKind::block_start_rate, short_blocks);
    finding.lost = std::llround(starting * (1 - fill));
    return finding;
}

} // namespace

std::optional<Finding> find_tail_or_imbalance(const ExaminedLaunch& examined) {
    if (auto of_turns = find_uneven_turns(examined)) {
        return of_turns;
    }
    // Below either of these, a drain is what every launch has.
    constexpr double least_share = 0.10;
    constexpr double least_ticks = 1000;
    const LaunchUse& use = examined.use;
    if (!examined.has_true_times() || use.drain < std::max(least_share * examined.span(), least_ticks)) {
        return {};
    }
    if (auto imbalance = imbalance_behind_drain(examined)) {
        return imbalance;
    }
    Finding finding = examined.finding(FindingKind::tail, evidence::Tail{use.blocks, use.slots, use.drain});
    finding.lost = std::llround(use.drain);
    finding.where.start = use.last_start;
    return finding;
}

std::optional<Finding> find_slow_starts(const ExaminedLaunch& examined) {
    const bool has_two_waves = examined.use.blocks / 2 >= examined.use.slots;
    if (!examined.has_true_times() || examined.trace.unit != TimeUnit::nanoseconds || !has_two_waves) {
        return {};
    }
    return examined.launch.detail == BlockDetail::complete ? too_short_to_fill_slots(examined)
                                                           : too_many_to_start(examined);
}

std::optional<Finding> find_unreached_sms(const ExaminedLaunch& examined) {
    constexpr double least_share = 0.05;
    const LaunchUse& use = examined.use;
    // Such a file's blocks may be a sample, and its number of SMs is a guess from their ids.
    if (!examined.launch.grid && !examined.device.arch.known()) {
        return {};
    }
    // With clusters, fewer SMs may be reached than there are blocks, and more blocks would not help.
    const bool has_gaps = examined.launch.cluster.count() > 1 && use.sms < use.blocks;
    const bool is_small = use.blocks < use.allowed_sms && !has_gaps;
    // GpuUse counts in ticks of the whole GPU, and the launch answers only for the SMs that it was allowed.
    const double lost = use.unreached * examined.device.sm_count / std::max(1, use.allowed_sms);
    if (!use.known() || records_are_warps(examined.trace) || !(is_small || has_gaps) ||
        lost <= least_share * examined.span()) {
        return {};
    }
    const evidence::UnreachedSms unreached{.blocks = use.blocks,
                                           .sms_reached = use.sms,
                                           .sms_allowed = use.allowed_sms,
                                           .share_lost = lost / examined.span()};
    Finding finding =
        examined.finding(is_small ? FindingKind::small_grid : FindingKind::cluster_gaps, unreached);
    finding.sms = unreached_sms(examined);
    if (examined.has_true_times()) {
        finding.lost = std::llround(lost);
    }
    return finding;
}

std::optional<Finding> find_distortion(const ExaminedLaunch& examined) {
    constexpr double least_slowdown = 1.10;
    constexpr Ticks least_added_ns = 2000;
    const Measurements& measured = *examined.launch.measurements;
    evidence::Distortion distortion;
    bool slowed = false;
    if (measured.probed_ns > 0 && measured.unprobed_ns > 0) {
        distortion.slowdown =
            static_cast<double>(*measured.probed_ns) / static_cast<double>(*measured.unprobed_ns);
        slowed = distortion.slowdown > least_slowdown &&
                 *measured.probed_ns - *measured.unprobed_ns > least_added_ns;
    }
    if (measured.unprobed_blocks_per_sm) {
        const auto theory = theory_of(examined.trace, examined.launch);
        if (theory && theory->blocks_per_sm < *measured.unprobed_blocks_per_sm) {
            distortion.probed_blocks_per_sm = theory->blocks_per_sm;
        }
    }
    if (!measured.distorted && !slowed && !distortion.probed_blocks_per_sm) {
        return {};
    }
    return examined.finding(FindingKind::probe_distortion, distortion);
}

} // namespace smscope
