#include "core/analysis/compare.h"

#include "core/analysis/estimated_stats.h"
#include "core/analysis/gpu_use.h"
#include "core/analysis/time_split.h"
#include "core/base/note_codes.h"
#include "core/base/text.h"
#include "core/base/units.h"

#include <algorithm>
#include <cmath>

namespace smscope {
namespace {

/// Times closer than this count as the same: two runs of one kernel differ by as much.
constexpr double same_time_share = 0.01;

/// A kernel's launches in one trace.
struct KernelRuns {
    std::string_view key;
    const LaunchTrace* longest = nullptr; ///< Stands for them all where they differ.
    std::int64_t count = 0;
    double time = 0;
    bool distorted = false;
};

std::vector<KernelRuns> kernel_runs(const Trace& trace) {
    std::vector<KernelRuns> kernels;
    std::map<std::string_view, size_t> places;
    for (const LaunchTrace& launch : trace.launches) {
        const auto [place, is_new] = places.try_emplace(kernel_key(launch), kernels.size());
        KernelRuns& runs =
            is_new ? kernels.emplace_back(KernelRuns{place->first, &launch}) : kernels[place->second];
        runs.longest = launch.time.length() > runs.longest->time.length() ? &launch : runs.longest;
        runs.time += static_cast<double>(launch.time.length());
        runs.distorted = runs.distorted || launch.measurements->distorted;
        ++runs.count;
    }
    return kernels;
}

using KernelPair = std::pair<KernelRuns, KernelRuns>;

/// A kernel that one side lacks has a count of 0 there.
std::vector<KernelPair> pair_kernels(const Trace& a, const Trace& b) {
    std::vector<KernelPair> pairs;
    std::map<std::string_view, size_t> places;
    for (const KernelRuns& runs : kernel_runs(a)) {
        places[runs.key] = pairs.size();
        pairs.emplace_back(runs, KernelRuns{});
    }
    std::vector<KernelRuns> left_over;
    for (const KernelRuns& runs : kernel_runs(b)) {
        const auto place = places.find(runs.key);
        (place != places.end() ? pairs[place->second].second : left_over.emplace_back()) = runs;
    }
    // In programs, order says nothing about which kernel replaced which.
    const bool by_order = (!is_program(a) && !is_program(b)) || (pairs.size() == 1 && left_over.size() == 1);
    size_t next = 0;
    for (const KernelRuns& runs : left_over) {
        while (next < pairs.size() && (!by_order || pairs[next].second.count > 0)) {
            ++next;
        }
        (next < pairs.size() ? pairs[next] : pairs.emplace_back()).second = runs;
    }
    std::ranges::stable_sort(pairs, std::greater{}, [](const KernelPair& pair) {
        return std::abs(pair.second.time - pair.first.time);
    });
    return pairs;
}

/// One side of a row.
struct Quantity {
    enum class Kind { plain, time, cost, share }; ///< A `cost` is a time of which less is better.

    const char* key;
    std::string label;
    std::string text;
    std::optional<double> value;
    Kind kind = Kind::plain;
};

class QuantityList {
public:
    explicit QuantityList(const Trace& trace) : trace_(trace) {}

    void add_whole_trace(const Progress& progress) {
        std::vector<std::string> devices;
        for (const Device& device : trace_.devices) {
            devices.push_back(
                fmt::format("{}, {}", device.name, format_count(device.sm_count, words_for(device.arch).sm)));
        }
        devices.erase(std::unique(devices.begin(), devices.end()), devices.end());
        add_time("duration_ns", "Duration", std::optional(time_of(trace_).length()), Quantity::Kind::cost);
        all.push_back({"source", "Source", std::string(to_string(source_of(trace_)))});
        all.push_back({"device", "Device", join(devices, "; ")});
        add_count("launches", "Launches", std::optional(trace_.launches.size()));
        TimeSplit sum;
        for (const TimeSplit& split : split_time(trace_, progress)) {
            sum.idle_gpu += split.idle_gpu;
            sum.empty_sms += split.empty_sms;
            sum.unknown += split.unknown;
        }
        add_time("idle_gpu_ns", "Idle GPU", std::optional(sum.idle_gpu), Quantity::Kind::time);
        add_time("empty_sms_ns", "Empty SMs", sum.unknown > 0 ? std::nullopt : std::optional(sum.empty_sms),
                 Quantity::Kind::time);
    }

    void add_kernel(const KernelRuns& runs) {
        const bool ran = runs.count > 0;
        const LaunchTrace none;
        const LaunchTrace& launch = ran ? *runs.longest : none;
        const LaunchStats stats = ran ? estimated_stats(trace_, launch) : LaunchStats{};
        const auto& shape = launch.shape;
        const auto known = [](bool is_known, auto value) {
            return is_known ? std::optional(value) : std::nullopt;
        };
        const BlockShape block = shape.value_or(BlockShape{});
        const Occupancy theory = stats.theory.value_or(Occupancy{});
        add_time("duration_ns", "Duration", known(ran, runs.time),
                 runs.distorted ? Quantity::Kind::time : Quantity::Kind::cost);
        add_time("unprobed_ns", "Unprobed time", launch.measurements->unprobed_ns, Quantity::Kind::cost);
        add_time("start_ns", "Start",
                 known(ran && !is_program(trace_) && trace_.launches.size() > 1, launch.time.start),
                 Quantity::Kind::time);
        add_count("launches", "Launches", known(!ran || is_program(trace_) || runs.count > 1, runs.count));
        all.push_back({"grid", "Grid", launch.grid ? to_string(*launch.grid) : ""});
        all.push_back({"block", "Block", shape ? to_string(block.threads) : ""});
        all.push_back({"cluster", "Cluster", launch.cluster.count() > 1 ? to_string(launch.cluster) : ""});
        add_count("regs", "Registers", known(block.regs > 0, block.regs));
        add_bytes("smem", "Shared memory", known(shape.has_value(), block.smem_bytes));
        add_bytes("local_bytes", "Spills and stack", launch.measurements->local_bytes);
        add_count("carveout", "Carveout (%)", block.carveout);
        add_bytes("smem_config", "SM configuration", known(stats.theory.has_value(), theory.smem_config));
        add_count("priority", "Priority", known(launch.priority != 0, launch.priority));
        add_count("blocks_per_sm", "Blocks per SM", known(stats.theory.has_value(), theory.blocks_per_sm));
        add_count("peak_blocks_per_sm", "Peak blocks per SM", stats.peak_blocks_per_sm);
        add_count("sms_used", "SMs used", stats.sms_used);
        all.push_back(
            {"waves", "Waves", stats.waves ? fmt::format("{:.4g}", *stats.waves) : "", stats.waves});
        add_time("mean_block_ns", "Mean block time",
                 known(!launch.blocks.empty(),
                       stats.block_time.value_or(0) / std::max(1.0, double(launch.blocks.size()))),
                 Quantity::Kind::time);
        add_share("achieved_occupancy", "Occupancy over elapsed time", stats.achieved_occupancy);
        add_share("active_occupancy", "Occupancy while active", stats.active_occupancy);
        const ResultCheck result = launch.measurements->result;
        all.push_back({"result", "Result",
                       result == ResultCheck::unchecked ? ""
                       : result == ResultCheck::right   ? "right"
                                                        : "wrong"});
    }

    std::vector<Quantity> all;

private:
    template <typename Number>
    void add_time(const char* key, const char* label, std::optional<Number> ticks, Quantity::Kind kind) {
        // A key that ends in _ns never gets a value in cycles.
        const bool in_ns = ticks && trace_.unit == TimeUnit::nanoseconds;
        all.push_back({key, label, ticks ? format_ticks(static_cast<double>(*ticks), trace_.unit) : "",
                       in_ns ? std::optional<double>(ticks) : std::nullopt, kind});
    }

    template <typename Number>
    void add_count(const char* key, const char* label, std::optional<Number> count) {
        all.push_back({key, label, count ? format_count(static_cast<std::int64_t>(*count)) : "", count});
    }

    void add_bytes(const char* key, const char* label, std::optional<int> bytes) {
        all.push_back({key, label, bytes ? format_bytes(*bytes) : "", bytes});
    }

    void add_share(const char* key, const char* label, std::optional<double> share) {
        all.push_back({key, label, share ? format_percent(*share) : "", share, Quantity::Kind::share});
    }

    const Trace& trace_;
};

void add_rows(Comparison& comparison, const std::string& section, const QuantityList& first,
              const QuantityList& second) {
    for (size_t i = 0; i < first.all.size(); ++i) {
        const Quantity& a = first.all[i];
        const Quantity& b = second.all[i];
        if (a.text.empty() && b.text.empty()) {
            continue;
        }
        ComparisonRow& row = comparison.rows.emplace_back(
            ComparisonRow{section, a.key, a.label, a.text, b.text, a.value, b.value});
        row.changed = a.text != b.text;
        if (!row.changed || !a.value || !b.value || a.kind == Quantity::Kind::plain) {
            continue;
        }
        const double more = *b.value - *a.value;
        if (a.kind == Quantity::Kind::share) {
            row.change =
                fmt::format("{:+.0f} points", std::round(100 * *b.value) - std::round(100 * *a.value));
            continue;
        }
        // A part of the whole trace has changed only if that shows in the whole.
        row.changed = std::abs(more) >
                      same_time_share * std::abs(section.empty() ? *first.all.front().value : *a.value);
        row.change = (more > 0 ? "+" : "") + format_ns(more);
        if (*a.value > 0) {
            row.change += fmt::format(" ({:+.{}f}%)", 100 * more / *a.value, row.changed ? 0 : 1);
        }
        if (row.changed && a.kind == Quantity::Kind::cost && b.kind == Quantity::Kind::cost) {
            row.verdict = more < 0 ? ComparisonRow::Verdict::better : ComparisonRow::Verdict::worse;
        }
    }
}

std::string headline_of(const Trace& a, const Trace& b) {
    const auto before = static_cast<double>(time_of(a).length());
    const auto after = static_cast<double>(time_of(b).length());
    const std::string relation = a.unit != b.unit || before <= 0                        ? "against"
                                 : std::abs(after - before) <= same_time_share * before ? "about the same as"
                                 : after < before     ? format_percent(1 - after / before) + " less than"
                                 : after < 2 * before ? format_percent(after / before - 1) + " more than"
                                                      : fmt::format("{:.3g} times", after / before);
    return fmt::format("B takes {}, {} A's {}.", format_ticks(after, b.unit), relation,
                       format_ticks(before, a.unit));
}

void add_cautions(Comparison& comparison, const Trace& a, const Trace& b) {
    if (source_of(a) != source_of(b)) {
        comparison.notes.push_back(
            {NoteCode::sources_differ,
             {std::string(to_string(source_of(a))), std::string(to_string(source_of(b)))}});
    }
    if (a.unit != b.unit) {
        comparison.notes.push_back({NoteCode::units_differ});
    }
    for (const auto& [name, trace] : {std::pair("A", &a), std::pair("B", &b)}) {
        const auto any = [&launches = trace->launches](auto test) {
            return std::ranges::any_of(launches, [&](const auto& one) { return test(*one.measurements); });
        };
        if (any([](const Measurements& one) { return one.distorted; })) {
            comparison.notes.push_back({NoteCode::side_distorted, {name}});
            comparison.rows.front().verdict = ComparisonRow::Verdict::none;
        }
        if (any([](const Measurements& one) { return one.result == ResultCheck::wrong; })) {
            comparison.notes.push_back({NoteCode::side_wrong, {name}});
            for (ComparisonRow& row : comparison.rows) {
                row.verdict = ComparisonRow::Verdict::none;
            }
        }
    }
}

} // namespace

Comparison compare(const Trace& a, const Trace& b, const Progress& progress) {
    Comparison comparison{.headline = headline_of(a, b)};
    QuantityList first(a);
    QuantityList second(b);
    first.add_whole_trace(progress);
    second.add_whole_trace(progress);
    add_rows(comparison, "", first, second);
    for (const auto& [in_a, in_b] : pair_kernels(a, b)) {
        progress.check();
        first.all.clear();
        second.all.clear();
        first.add_kernel(in_a);
        second.add_kernel(in_b);
        std::string section = (in_a.count > 0 ? in_a : in_b).longest->name;
        if (in_a.count > 0 && in_b.count > 0 && in_b.longest->name != section) {
            section += " / " + in_b.longest->name.str();
        }
        add_rows(comparison, section, first, second);
    }
    add_cautions(comparison, a, b);
    return comparison;
}

} // namespace smscope
