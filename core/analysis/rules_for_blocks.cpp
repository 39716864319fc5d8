#include "core/analysis/finding_rules.h"
#include "core/base/units.h"
#include "core/trace/launch_stats.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace smscope {
namespace {

/// Below either of these, a drain is what every launch has.
constexpr double least_drain_share = 0.10;
constexpr double least_drain_ticks = 1000;

std::string estimate_caveat(const LaunchTrace& launch) {
    return launch.detail == BlockDetail::on_demand       ? " This is estimated, for blocks of equal length."
           : launch.detail == BlockDetail::ends_inferred ? " The blocks' ends are inferred."
                                                         : "";
}

/// The SMs on which some block is `wanted`, or those on which none is.
template <typename Wanted>
std::vector<int> sms_where(const Suspect& suspect, bool some, Wanted wanted) {
    std::set<int> having;
    for (const Block& block : suspect.launch.blocks) {
        if (wanted(block)) {
            having.insert(block.sm);
        }
    }
    std::vector<int> sms(having.begin(), having.end());
    if (!some && !having.empty()) {
        sms.clear();
        for (int sm = 0; sm < suspect.device.sm_count; ++sm) {
            if (!having.contains(sm)) {
                sms.push_back(sm);
            }
        }
    }
    return sms;
}

std::optional<Finding> imbalance_behind_drain(const Suspect& suspect) {
    const std::vector<Block>& blocks = suspect.launch.blocks;
    if (blocks.size() < 3 || suspect.launch.detail != BlockDetail::complete) {
        return {};
    }
    const auto length = [](const Block& block) { return block.end - block.start; };
    std::vector<Ticks> lengths(blocks.size());
    std::ranges::transform(blocks, lengths.begin(), length);
    const auto middle = lengths.begin() + (std::ssize(lengths) - 1) / 2;
    std::ranges::nth_element(lengths, middle);
    const Ticks median = *middle;
    const auto is_long = [&](const Block& block) { return length(block) / 2 > median; };
    Ticks end_without = suspect.use.last_start;
    for (const Block& block : blocks) {
        end_without = std::max(end_without, is_long(block) ? block.start + 2 * median : block.end);
    }
    if (static_cast<double>(suspect.launch.time.end - end_without) < suspect.use.drain / 2) {
        return {};
    }
    const auto outlasts = [&](const Block& block) { return block.end > end_without; };
    const Block last = std::ranges::max(blocks, {}, &Block::end);
    Finding finding = suspect.finding(FindingKind::imbalance);
    finding.lost = std::llround(suspect.use.drain);
    finding.title = fmt::format("Imbalance: {} could be won back", suspect.time(*finding.lost));
    finding.text =
        fmt::format("The median {0} lasts {1}, but {0} {2}, the last to end, lasts {3}. From {4} on, only "
                    "long {0}s run: {5} of "
                    "{6}. Split the long ones, or start them first.",
                    suspect.words.block, suspect.time(median), last.index, suspect.time(length(last)),
                    suspect.time(end_without), format_count(std::ranges::count_if(blocks, outlasts)),
                    format_count(suspect.use.blocks));
    finding.where.start = end_without;
    finding.sms = sms_where(suspect, true, outlasts);
    finding.marker = fmt::format("only long {}s are left", suspect.words.block);
    return finding;
}

} // namespace

std::optional<Finding> find_tail_or_imbalance(const Suspect& suspect) {
    const LaunchUse& use = suspect.use;
    if (!suspect.timed() || use.drain < std::max(least_drain_share * suspect.span(), least_drain_ticks)) {
        return {};
    }
    if (auto imbalance = imbalance_behind_drain(suspect)) {
        return imbalance;
    }
    const std::string_view block = suspect.words.block;
    Finding finding = suspect.finding(FindingKind::tail);
    finding.lost = std::llround(use.drain);
    finding.title = fmt::format("Tail: {} could be won back", suspect.time(*finding.lost));
    finding.where.start = use.last_start;
    finding.marker = fmt::format("tail: no {} left to start", block);
    if (use.blocks <= use.slots) {
        finding.text = fmt::format("All {} run at once and end at different times, with none left to follow.",
                                   format_count(use.blocks, block));
    } else {
        finding.text = fmt::format("The GPU holds {} of the {} at once", format_count(use.slots),
                                   format_count(use.blocks, block));
        if (const std::int64_t rest = use.blocks % use.slots; rest > 0) {
            finding.text += fmt::format(", which leaves {} for the last round", format_count(rest));
        }
        finding.text += fmt::format(". The last {} starts at {}, and {}s drain from there.", block,
                                    suspect.time(use.last_start), suspect.words.sm);
    }
    finding.text += fmt::format(" Evenly spread, the same work would take {}, not {}.{}",
                                suspect.time(suspect.span() - use.drain), suspect.time(suspect.span()),
                                estimate_caveat(suspect.launch));
    return finding;
}

std::optional<Finding> find_slow_starts(const Suspect& suspect) {
    constexpr double short_block_ns = 2000;
    constexpr double most_fill = 0.65;
    const LaunchUse& use = suspect.use;
    if (!suspect.timed() || suspect.trace.unit != TimeUnit::nanoseconds || use.blocks / 2 < use.slots) {
        return {};
    }
    const auto blocks = static_cast<double>(use.blocks);
    const std::string_view block = suspect.words.block;
    Finding finding = suspect.finding(FindingKind::block_start_rate);
    if (suspect.launch.detail != BlockDetail::complete) {
        // Without measured ends, only the rate itself can tell.
        const double needed = blocks * suspect.device.scheduling.start_interval_ns;
        if (!suspect.device.scheduling.checked || needed < 0.75 * suspect.span()) {
            return {};
        }
        finding.title = fmt::format("Starting {}s sets the time", block);
        finding.text =
            fmt::format("Merely starting {} takes this GPU about {}, and the launch takes {}.",
                        format_count(use.blocks, block), suspect.time(needed), suspect.time(suspect.span()));
    } else {
        const auto starting = static_cast<double>(use.last_start - suspect.launch.time.start);
        const double mean = use.block_time / blocks;
        const double resident = use.block_time / std::max(starting, 1.0);
        const double fill = resident / static_cast<double>(use.slots);
        // Other launches can also keep slots empty, but then blocks start far more slowly than this.
        const bool starts_fast = starting / blocks * static_cast<double>(use.slots) < 4 * short_block_ns;
        if (mean > short_block_ns || fill > most_fill || starting < 0.75 * suspect.span() || !starts_fast) {
            return {};
        }
        finding.lost = std::llround(starting * (1 - fill));
        finding.title =
            fmt::format("Short {}s: up to {} goes to starting them", block, suspect.time(*finding.lost));
        finding.text =
            fmt::format("A {0} lasts {1} on average, and ends before the GPU can start enough others: at {2} "
                        "starts per µs, "
                        "each {3} holds {4:.1f} {0}s on average.",
                        block, suspect.time(mean), format_count(std::llround(1000 * blocks / starting)),
                        suspect.words.sm, resident / use.sms);
    }
    finding.text += fmt::format(" Give each {} more work.", block);
    return finding;
}

std::optional<Finding> find_unreached_sms(const Suspect& suspect) {
    constexpr double least_share = 0.05;
    const LaunchUse& use = suspect.use;
    const std::int64_t cluster = suspect.launch.cluster.count();
    const int sm_count = suspect.device.sm_count;
    const bool small = use.blocks < sm_count;
    if (!use.known() || records_are_warps(suspect.trace) || (!small && cluster == 1) ||
        use.unreached <= least_share * suspect.span()) {
        return {};
    }
    const auto [sm, block] = std::pair(suspect.words.sm, suspect.words.block);
    Finding finding = suspect.finding(small ? FindingKind::small_grid : FindingKind::cluster_gaps);
    finding.sms = sms_where(suspect, false, [](const Block&) { return true; });
    finding.title = small ? "Small grid: " : "Cluster gaps: ";
    finding.text =
        small ? fmt::format("With {}, the launch reaches {} of {}.", format_count(use.blocks, block), use.sms,
                            format_count(sm_count, sm))
              : fmt::format(
                    "A cluster must stay inside one group of {}s, so clusters of {} reach only {} of {}.", sm,
                    cluster, use.sms, format_count(sm_count, sm));
    if (!suspect.timed()) {
        finding.title += fmt::format("{} unused", format_count(sm_count - use.sms, sm));
        return finding;
    }
    finding.lost = std::llround(use.unreached);
    finding.title += fmt::format("up to {} could be won back", suspect.time(*finding.lost));
    finding.text += fmt::format(" The rest stand empty, which costs {} of its {}. ",
                                format_percent(use.unreached / suspect.span()), suspect.time(suspect.span()));
    finding.text +=
        !small ? "Smaller clusters reach more of them."
        : suspect.launch.name.str().starts_with("nccl")
            ? "A communication kernel is small on purpose: overlap it with other work."
            : fmt::format("Cut the work into more {}s, batch it, or run another stream beside it.", block);
    return finding;
}

std::optional<Finding> find_distortion(const Suspect& suspect) {
    constexpr double least_ratio = 1.10;
    const Measurements& measured = *suspect.launch.measurements;
    const double ratio =
        measured.probed_ns && measured.unprobed_ns > 0
            ? static_cast<double>(*measured.probed_ns) / static_cast<double>(*measured.unprobed_ns)
            : 0;
    const bool slowed =
        ratio > least_ratio &&
        static_cast<double>(*measured.probed_ns - *measured.unprobed_ns) > 2 * least_drain_ticks;
    const auto theory =
        measured.unprobed_blocks_per_sm ? theory_of(suspect.trace, suspect.launch) : std::nullopt;
    const bool crowded = theory && theory->blocks_per_sm < *measured.unprobed_blocks_per_sm;
    if (!measured.distorted && !slowed && !crowded) {
        return {};
    }
    Finding finding = suspect.finding(FindingKind::probe_distortion);
    finding.title = "Recording probably changed the timing";
    if (ratio > 0) {
        finding.text =
            fmt::format("The kernel takes {} recorded and {} unrecorded: {:.2f} times as long. ",
                        suspect.time(*measured.probed_ns), suspect.time(*measured.unprobed_ns), ratio);
    }
    if (crowded) {
        finding.text +=
            fmt::format("The probe's registers leave room for {} per SM, where the kernel alone has {}. ",
                        format_count(theory->blocks_per_sm, "block"), *measured.unprobed_blocks_per_sm);
    }
    if (finding.text.empty()) {
        finding.text = "Its blocks are short, so recording each one's end can take longer than their work. ";
    }
    finding.text += suspect.trace.scenario
                        ? "Trust where its blocks ran, and judge its speed by the unprobed time."
                        : "Trust where its blocks ran, not how long they took. Record with "
                          "--detail starts, or measure the cost with --baseline.";
    return finding;
}

} // namespace smscope
