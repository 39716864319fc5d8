#include "core/analysis/findings.h"

#include "core/analysis/remedies.h"
#include "core/analysis/time_split.h"
#include "core/base/units.h"

#include <algorithm>
#include <set>

namespace smscope {
namespace {

constexpr std::array<LaunchRule, 4> rules_for_each_launch{find_tail_or_imbalance, find_slow_starts,
                                                          find_unreached_sms, find_distortion};
constexpr std::array<LaunchRule, 2> rules_for_each_shape{find_low_occupancy, find_near_cliff};

/// A program has so many kernels that only these are worth reading.
constexpr double least_share_of_kernel_time = 0.005;
constexpr double least_share_for_shape_rules = 0.03;
constexpr size_t most_of_a_kind = 5;

/// The launches of one kernel and shape.
struct Repeats {
    size_t longest = 0;
    std::int64_t count = 0;
    double time = 0;
};

Ticks stake_of(const Finding& finding) {
    return finding.lost.value_or(finding.waited.value_or(0));
}

class FindingList {
public:
    FindingList(const Trace& trace, const LaunchFilter& filter)
        : trace_(trace), filter_(filter), group_of_(trace.launches.size()) {
        using Key = std::tuple<std::string_view, std::int64_t, std::int64_t, int, int, std::int64_t>;
        std::map<Key, size_t> groups;
        for (size_t index = 0; index < trace.launches.size(); ++index) {
            const LaunchTrace& launch = trace.launches[index];
            if (!filter.matches(launch)) {
                continue;
            }
            const BlockShape shape = launch.shape.value_or(BlockShape{});
            const Key key{kernel_key(launch),    launch.grid.value_or(Dim3{}).count(),
                          shape.threads.count(), shape.regs,
                          shape.smem_bytes,      launch.cluster.count()};
            const auto [group, is_new] = groups.try_emplace(key, repeats.size());
            Repeats& same = is_new ? repeats.emplace_back(Repeats{index}) : repeats[group->second];
            same.longest =
                launch.time.length() > trace.launches[same.longest].time.length() ? index : same.longest;
            ++same.count;
            const double time =
                launch.measurements->distorted ? 0 : static_cast<double>(launch.time.length());
            same.time += time;
            kernel_time += time;
            group_of_[index] = group->second;
        }
    }

    void add(Finding finding) {
        if (!filter_.matches(trace_.launches[*finding.launch])) {
            return;
        }
        const auto [place, is_new] = merged_.try_emplace(
            {group_of_[*finding.launch], finding.kind, trace_.launches[*finding.launch].device});
        Merged& merged = place->second;
        merged.count += finding.repeats;
        merged.lost = add_ticks(merged.lost, finding.lost.value_or(0));
        merged.waited = add_ticks(merged.waited, finding.waited.value_or(0));
        if (is_new || stake_of(finding) > stake_of(merged.worst)) {
            merged.worst = std::move(finding);
        }
    }

    std::vector<Finding> take() {
        std::vector<Finding> findings;
        for (auto& [key, merged] : merged_) {
            Finding& finding = merged.worst;
            finding.repeats = merged.count;
            std::string subject = brief_name(trace_.launches[*finding.launch]);
            if (merged.count > 1) {
                subject +=
                    (stake_of(finding) > 0 ? ", worst of " : ", ") + format_count(merged.count, "launch");
                add_up_repeats(finding, merged);
            }
            if (trace_.launches.size() > 1) {
                finding.text = fmt::format("{}: {}", subject, finding.text);
            }
            const auto stake = static_cast<double>(stake_of(finding));
            if (!is_program(trace_) || stake == 0 || stake >= least_share_of_kernel_time * kernel_time) {
                findings.push_back(std::move(finding));
            }
        }
        return findings;
    }

    /// By time at stake. Where that is unknown: warnings first, then by the kernel's own time.
    void rank(std::vector<Finding>& findings) const {
        std::ranges::stable_sort(findings, std::greater{}, [&](const Finding& finding) {
            return std::tuple(stake_of(finding), finding.kind == FindingKind::probe_distortion,
                              repeats[group_of_[*finding.launch]].time, finding.repeats);
        });
    }

    /// Of ranked findings, keeps a few of each kind, and for each kernel only the GPU where it is worst.
    void thin(std::vector<Finding>& findings) const {
        std::map<FindingKind, std::set<size_t>> kept;
        std::erase_if(findings, [&](const Finding& finding) {
            std::set<size_t>& kernels = kept[finding.kind];
            return finding.kind != FindingKind::gpu_idle &&
                   (kernels.size() == most_of_a_kind || !kernels.insert(group_of_[*finding.launch]).second);
        });
    }

    std::vector<Repeats> repeats;
    double kernel_time = 0;

private:
    struct Merged {
        Finding worst;
        std::int64_t count = 0;
        Ticks lost = 0;
        Ticks waited = 0;
    };

    void add_up_repeats(Finding& finding, const Merged& merged) const {
        const auto time = [&](Ticks ticks) { return format_ticks(static_cast<double>(ticks), trace_.unit); };
        const std::string one = time(stake_of(finding));
        finding.lost = finding.lost ? std::optional(merged.lost) : std::nullopt;
        finding.waited = finding.waited ? std::optional(merged.waited) : std::nullopt;
        if (const size_t at = finding.title.find(one); stake_of(finding) > 0 && at != std::string::npos) {
            finding.title.replace(at, one.size(), time(stake_of(finding)));
        }
    }

    const Trace& trace_;
    const LaunchFilter& filter_;
    std::vector<size_t> group_of_;
    std::map<std::tuple<size_t, FindingKind, int>, Merged> merged_; ///< By kernel and shape, kind and device.
};

} // namespace

std::string brief_name(const LaunchTrace& launch) {
    constexpr size_t half = 24;
    const std::string& name = launch.name;
    const bool is_ascii = std::ranges::all_of(name, [](char letter) { return (letter & 0x80) == 0; });
    return name.size() > 2 * half + 3 && is_ascii
               ? name.substr(0, half) + "..." + name.substr(name.size() - half)
               : name;
}

std::string_view to_string(FindingKind kind) {
    constexpr std::array names{"tail",         "small_grid",      "low_occupancy",
                               "near_cliff",   "imbalance",       "block_start_rate",
                               "gpu_idle",     "queued_behind",   "carveout_conflict",
                               "cluster_gaps", "probe_distortion"};
    return names.at(static_cast<size_t>(kind));
}

std::vector<Finding> findings_of(const Trace& trace, const Progress& progress, const LaunchFilter& filter) {
    const GpuUse use = gpu_use(trace, progress);
    FindingList list(trace, filter);
    const auto apply = [&](const auto& rules, size_t index, std::int64_t repeats) {
        progress.check();
        for (const LaunchRule rule : rules) {
            if (auto finding = rule(Suspect(trace, use, index))) {
                finding->repeats = repeats;
                list.add(std::move(*finding));
            }
        }
    };
    for (size_t index = 0; index < trace.launches.size(); ++index) {
        apply(rules_for_each_launch, index, 1);
    }
    for (const Repeats& same : list.repeats) {
        if (!is_program(trace) || same.time >= least_share_for_shape_rules * list.kernel_time) {
            apply(rules_for_each_shape, same.longest, same.count);
        }
    }
    for (Finding& finding : find_waits(trace, use, progress)) {
        list.add(std::move(finding));
    }
    std::vector<Finding> findings = list.take();
    if (filter.empty()) {
        std::ranges::move(find_idle_time(trace, use), std::back_inserter(findings));
    }
    list.rank(findings);
    if (is_program(trace)) {
        list.thin(findings);
    }
    offer_changes(trace, use, findings, progress);
    return findings;
}

} // namespace smscope
