// Finds the work that a program repeats, in one of two ways.
//
// By ranges: names that differ only in their digits, as "ProfilerStep#5" and "ProfilerStep#6" do, make a
// series. Of the series that leave few launches out, the one with the largest ranges is the outermost.
//
// By kernels: the distances between launches of the rarest kernels are tried as periods, and the one that
// repeats over the most launches wins.

#include "core/analysis/steps.h"

#include "core/analysis/issue_order.h"
#include "core/base/text.h"
#include "core/timeline/text_numbers.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace smscope {
namespace {

using IssuedPart = IssueOrder::Part;

/// A named range that issued launches.
struct IssuingRange {
    const Span* span = nullptr;
    IssuedPart part;
};

/// By start, and of two that start together the longer first.
std::vector<IssuingRange> issuing_ranges(const Trace& trace, int process, const IssueOrder& order) {
    std::vector<IssuingRange> ranges;
    for (const Span& span : trace.spans) {
        if (span.kind == Span::Kind::range && span.process == process) {
            if (const IssuedPart part = order.issued_in(span.time); part.size() > 0) {
                ranges.push_back({&span, part});
            }
        }
    }
    std::ranges::stable_sort(ranges, {}, [](const IssuingRange& range) {
        return std::pair(range.span->time.start, -range.span->time.end);
    });
    return ranges;
}

struct RangeSeries {
    std::vector<IssuingRange> ranges;
    size_t launches = 0;
};

std::map<std::string, RangeSeries> series_by_name(const std::vector<IssuingRange>& ranges) {
    std::map<std::string, RangeSeries> by_name;
    for (const IssuingRange& range : ranges) {
        std::string name = range.span->name;
        std::erase_if(name, [](char letter) { return letter >= '0' && letter <= '9'; });
        RangeSeries& series = by_name[name];
        const bool is_nested = !series.ranges.empty() && range.part.first < series.ranges.back().part.end;
        if (!is_nested) {
            series.ranges.push_back(range);
            series.launches += range.part.size();
        }
    }
    return by_name;
}

std::vector<Step> steps_by_ranges(const std::vector<IssuingRange>& ranges, const IssueOrder& order) {
    std::map<std::string, RangeSeries> by_name = series_by_name(ranges);
    std::erase_if(by_name, [](const auto& entry) { return entry.second.ranges.size() < 2; });
    // "forward" and "backward" each repeat, but neither is the step: a series must issue nearly all the
    // launches from its first to its last.
    const RangeSeries* best = nullptr;
    for (const auto& [name, series] : by_name) {
        const size_t reach = series.ranges.back().part.end - series.ranges.front().part.first;
        if (10 * series.launches < 9 * reach || 3 * series.launches < order.launches().size()) {
            continue;
        }
        const auto rank = [](const RangeSeries& one) { return one.launches / one.ranges.size(); };
        if (best == nullptr || rank(series) > rank(*best)) {
            best = &series;
        }
    }
    std::vector<Step> steps;
    for (const IssuingRange& range : best != nullptr ? best->ranges : std::vector<IssuingRange>()) {
        steps.push_back({range.span->name, order.gpu_time_of(range.span->time),
                         static_cast<std::int64_t>(range.part.size())});
    }
    return steps;
}

/// Launches in which each kernel comes again `period` launches later.
struct KernelCycle {
    size_t period = 0;
    IssuedPart part;
};

std::set<size_t> likely_periods(const std::vector<size_t>& kernels, size_t kinds) {
    constexpr size_t most_kernels_tried = 8;
    constexpr size_t most_launches_apart = 6;
    std::vector<std::vector<size_t>> places(kinds);
    for (size_t place = 0; place < kernels.size(); ++place) {
        places[kernels[place]].push_back(place);
    }
    std::erase_if(places, [](const auto& of_kernel) { return of_kernel.size() < 2; });
    // Kernels with equal counts tend to tell the same, so each count is tried with only two.
    std::ranges::stable_sort(places, {}, [](const auto& of_kernel) { return of_kernel.size(); });
    std::set<size_t> periods;
    std::map<size_t, int> tried;
    for (const std::vector<size_t>& of_kernel : places) {
        if (++tried[of_kernel.size()] > 2) {
            continue;
        }
        if (tried.size() > most_kernels_tried) {
            break;
        }
        // From the middle on, past any warm-up.
        const size_t from = (of_kernel.size() - 1) / 2;
        for (size_t to = from + 1; to < of_kernel.size() && to <= from + most_launches_apart; ++to) {
            periods.insert(of_kernel[to] - of_kernel[from]);
        }
    }
    return periods;
}

/// Its part is empty unless it holds two whole periods.
KernelCycle longest_cycle(const std::vector<size_t>& kernels, size_t period) {
    KernelCycle longest{.period = period};
    size_t first = 0;
    for (size_t place = period; place < kernels.size(); ++place) {
        if (kernels[place] != kernels[place - period]) {
            first = place + 1 - period;
        } else if (const IssuedPart part{first, place + 1};
                   part.size() >= 2 * period && part.size() > longest.part.size()) {
            longest.part = part;
        }
    }
    return longest;
}

KernelCycle cycle_of_kernels(const Trace& trace, const IssueOrder& order, const Progress& progress) {
    TextNumbers names;
    std::vector<size_t> kernels;
    for (const LaunchIndex index : order.launches()) {
        kernels.push_back(names.number_of(trace.launches[index].name));
    }
    KernelCycle best;
    for (const size_t period : likely_periods(kernels, names.texts().size())) {
        progress.check();
        if (const KernelCycle cycle = longest_cycle(kernels, period); cycle.part.size() > best.part.size()) {
            best = cycle;
        }
    }
    return best;
}

/// A profile may start and stop in mid-step. A step then starts where the host always pauses longest.
size_t start_of_first_step(const KernelCycle& cycle, const IssueOrder& order) {
    const size_t left_over = cycle.part.size() % cycle.period;
    const bool can_spare_a_step = cycle.part.size() >= 3 * cycle.period;
    const size_t choices = left_over > 0 && can_spare_a_step ? cycle.period : left_over + 1;
    size_t best = cycle.part.first;
    Ticks longest_pause = -1;
    for (size_t start = cycle.part.first; start < cycle.part.first + choices; ++start) {
        Ticks pause = max_ticks;
        for (size_t place = start + cycle.period; place < cycle.part.end; place += cycle.period) {
            pause = std::min(pause, order.issued_at(place) - order.issued_at(place - 1));
        }
        if (pause > longest_pause) {
            longest_pause = pause;
            best = start;
        }
    }
    return best;
}

/// The layers of a model repeat too, inside what its author called one step.
bool lies_in_one_step(const KernelCycle& cycle, const std::vector<IssuingRange>& ranges) {
    return std::ranges::any_of(ranges, [&](const IssuingRange& range) {
        return range.part.first <= cycle.part.first && range.part.end >= cycle.part.end &&
               to_lower(range.span->name).find("step") != std::string::npos;
    });
}

std::vector<Step> steps_by_kernels(const KernelCycle& cycle, const std::vector<IssuingRange>& ranges,
                                   const IssueOrder& order) {
    if (cycle.period < 2 || 3 * cycle.part.size() < order.launches().size() ||
        lies_in_one_step(cycle, ranges)) {
        return {};
    }
    // The innermost range that issued just a step's launches names it, and says when it began.
    std::map<IssuedPart, const Span*> namers;
    for (const IssuingRange& range : ranges) {
        namers[range.part] = range.span;
    }
    std::vector<Step> steps;
    for (size_t first = start_of_first_step(cycle, order); first + cycle.period <= cycle.part.end;
         first += cycle.period) {
        const IssuedPart part{first, first + cycle.period};
        Step step{fmt::format("step {}", steps.size() + 1), order.gpu_time_of(part),
                  static_cast<std::int64_t>(cycle.period)};
        if (const auto namer = namers.find(part); namer != namers.end()) {
            step.name = namer->second->name;
            step.time = order.gpu_time_of(namer->second->time);
        }
        steps.push_back(std::move(step));
    }
    return steps;
}

} // namespace

int busiest_process(const Trace& trace, std::optional<int> device) {
    std::vector<size_t> counts(std::max<size_t>(1, trace.processes.size()));
    for (const LaunchTrace& launch : trace.launches) {
        if (device.value_or(launch.device) == launch.device) {
            ++counts.at(static_cast<size_t>(launch.process));
        }
    }
    return static_cast<int>(std::ranges::max_element(counts) - counts.begin());
}

size_t typical_of(const std::vector<Step>& steps) {
    if (steps.size() < 2) {
        return 0;
    }
    std::vector<size_t> candidates(steps.size() - 1);
    std::iota(candidates.begin(), candidates.end(), size_t{1});
    std::map<std::int64_t, size_t> steps_with;
    for (const size_t index : candidates) {
        ++steps_with[steps[index].launches];
    }
    const auto usual =
        *std::ranges::max_element(steps_with, {}, [](const auto& entry) { return entry.second; });
    if (usual.second > 1) {
        std::erase_if(candidates, [&](size_t index) { return steps[index].launches != usual.first; });
    }
    std::ranges::stable_sort(candidates, {}, [&](size_t index) { return steps[index].time.length(); });
    return candidates[(candidates.size() - 1) / 2];
}

Steps find_steps(const Trace& trace, std::optional<int> device, const Progress& progress) {
    const int process = busiest_process(trace, device);
    const IssueOrder order(trace, process, device);
    const std::vector<IssuingRange> ranges = issuing_ranges(trace, process, order);
    Steps steps{.all = steps_by_ranges(ranges, order)};
    if (steps.empty()) {
        steps.all = steps_by_kernels(cycle_of_kernels(trace, order, progress), ranges, order);
    }
    steps.typical = typical_of(steps.all);
    return steps;
}

} // namespace smscope
