// Finds the gaps in which a GPU ran no kernel, and what else the trace shows during them: copies, host calls
// that wait, or a launch that the host had not yet issued, and what the host did instead.

#include "core/analysis/finding_rules.h"

#include <algorithm>
#include <map>

namespace smscope {
namespace {

using IdleCause = evidence::IdleGpu::Cause;
using IdleCopies = evidence::IdleGpu::Copies;

IdleCopies kind_of_copy(const Span& copy) {
    using enum CopyDirection;
    const CopyRoute route = route_of(copy);
    if (route.touches(MemoryKind::managed)) {
        return IdleCopies::managed;
    }
    if (route.touches(MemoryKind::pageable)) {
        return IdleCopies::pageable;
    }
    if (route.touches(MemoryKind::pinned)) {
        return IdleCopies::pinned;
    }
    const bool stays = route.direction == on_device || route.direction == to_peer || route.direction == fill;
    return stays ? IdleCopies::on_device : IdleCopies::unknown;
}

/// Answers, for ranges that come in order of time, what a set of spans covers of each.
class SpanCover {
public:
    struct Answer {
        Ticks covered = 0;
        const Span* most = nullptr; ///< The span that covers the most.
    };

    template <typename Wanted>
    SpanCover(const std::vector<Span>& spans, Wanted wanted) {
        for (const Span& span : spans) {
            if (wanted(span)) {
                spans_.push_back(&span);
            }
        }
        std::ranges::stable_sort(spans_, {}, [](const Span* span) { return span->time.start; });
    }

    Answer of(TimeRange time) {
        Answer answer;
        Ticks counted_until = time.start;
        Ticks longest = 0;
        const auto count = [&](const Span* span) {
            const Ticks end = std::min(span->time.end, time.end);
            answer.covered += std::max<Ticks>(0, end - std::max(counted_until, span->time.start));
            counted_until = std::max(counted_until, end);
            if (const Ticks length = end - std::max(span->time.start, time.start); length > longest) {
                longest = length;
                answer.most = span;
            }
        };
        if (latest_ != nullptr) {
            count(latest_);
        }
        for (; next_ < spans_.size() && spans_[next_]->time.start < time.end; ++next_) {
            const Span* span = spans_[next_];
            count(span);
            if (latest_ == nullptr || span->time.end > latest_->time.end) {
                latest_ = span;
            }
        }
        return answer;
    }

private:
    std::vector<const Span*> spans_;
    size_t next_ = 0;
    const Span* latest_ = nullptr; ///< Of those before `next_`, the last to end.
};

struct IdleGap {
    TimeRange time;
    LaunchIndex next_launch = 0; ///< Or the last, if none follows.
    bool ends_with_scope = false;
    SpanCover::Answer copies;
    SpanCover::Answer calls;
    Ticks late = 0; ///< Until the next launch was issued, less the copies.
};

struct IdleTotals {
    std::int64_t gaps = 0;
    Ticks idle = 0;
    Ticks copying = 0;
    Ticks late = 0;
    Ticks late_in_calls = 0;
    Ticks late_in_long_gaps = 0;
    Ticks recorders = 0;
    std::map<IdleCopies, Ticks> copying_by_kind;
    IdleGap longest;

    void add(const IdleGap& gap) {
        // No launch costs the host this much, so it was doing something else.
        constexpr Ticks long_gap_ns = 1'000'000;
        late_in_long_gaps += gap.late >= long_gap_ns ? gap.late : 0;
        if (gap.copies.most != nullptr) {
            copying_by_kind[kind_of_copy(*gap.copies.most)] += gap.copies.covered;
        }
        ++gaps;
        idle += gap.time.length();
        copying += gap.copies.covered;
        late += gap.late;
        late_in_calls += std::min(gap.late, gap.calls.covered);
        if (gap.time.length() > longest.time.length()) {
            longest = gap;
        }
    }
};

IdleTotals add_up_gaps(const Trace& trace, const GpuUse::OneDevice& use, int device,
                       std::span<const Stretch> stretches) {
    SpanCover copies(trace.spans, [&](const Span& span) {
        return span.kind == Span::Kind::copy && span.device.value_or(device) == device;
    });
    // Another rank's host cannot be why this GPU stood idle.
    std::vector<bool> uses_device(std::max<size_t>(1, trace.processes.size()));
    for (const LaunchIndex index : use.launches) {
        uses_device.at(static_cast<size_t>(trace.launches[index].process)) = true;
    }
    SpanCover calls(trace.spans, [&](const Span& span) {
        return span.kind == Span::Kind::host_wait && uses_device.at(static_cast<size_t>(span.process));
    });
    const auto start_of = [&](LaunchIndex index) { return trace.launches[index].time.start; };
    IdleTotals totals;
    for (const Stretch& stretch : stretches) {
        totals.recorders += stretch.recorders;
        if (stretch.running > 0 || stretch.recorders == stretch.time.length()) {
            continue;
        }
        // The program answers only for the rest.
        const TimeRange time{stretch.time.start + stretch.recorders, stretch.time.end};
        const auto after = std::ranges::lower_bound(use.launches, stretch.time.end, {}, start_of);
        const bool is_last = after == use.launches.end();
        const LaunchIndex next = is_last ? use.launches.back() : *after;
        IdleGap gap{time, next, is_last || start_of(next) > time.end, copies.of(time), calls.of(time)};
        const Ticks issued = is_last ? time.end : trace.launches[next].issued.value_or(time.start);
        gap.late = std::clamp<Ticks>(issued - gap.time.start, 0, gap.time.length() - gap.copies.covered);
        totals.add(gap);
    }
    return totals;
}

void explain_longest_gap(const IdleGap& gap, evidence::IdleGpu& idle) {
    const Ticks half = gap.time.length() / 2;
    if (gap.copies.covered > half) {
        idle.longest_gap_cause = IdleCause::copy;
        idle.longest_gap_span = *gap.copies.most;
    } else if (gap.calls.covered > half) {
        idle.longest_gap_cause = IdleCause::host_call;
        idle.longest_gap_span = *gap.calls.most;
    } else if (gap.late > half) {
        idle.longest_gap_cause = IdleCause::late_launch;
    }
}

IdleCause main_cause_of(const IdleTotals& totals, const Trace& trace) {
    const Ticks half = totals.idle / 2;
    if (totals.late_in_calls > half) {
        return IdleCause::host_call;
    }
    // A scenario's launches are late because it says so.
    if (!trace.scenario && totals.late > half) {
        return totals.late_in_long_gaps > totals.late / 2 ? IdleCause::host_work : IdleCause::late_launch;
    }
    return totals.copying > half ? IdleCause::copy : IdleCause::unknown;
}

IdleCopies main_kind_of_copy(const IdleTotals& totals) {
    const auto most =
        std::ranges::max_element(totals.copying_by_kind, {}, [](const auto& kind) { return kind.second; });
    return most == totals.copying_by_kind.end() ? IdleCopies::unknown : most->first;
}

std::optional<Finding> idle_time_of(const Trace& trace, const GpuUse::OneDevice& use, int device,
                                    const Scope& scope) {
    constexpr double least_share = 0.10;
    constexpr Ticks least_ticks = 5000;
    const StretchesInScope stretches(use, scope);
    const IdleTotals totals = add_up_gaps(trace, use, device, stretches.all());
    if (totals.idle < least_ticks) {
        return {};
    }
    const Ticks elapsed = stretches.elapsed();
    if (static_cast<double>(totals.idle) < least_share * static_cast<double>(elapsed)) {
        return {};
    }
    evidence::IdleGpu idle{
        .elapsed = elapsed,
        .gaps = totals.gaps,
        .late = totals.late,
        .copying = totals.copying,
        .recorders = totals.recorders,
        .main_cause = main_cause_of(totals, trace),
        .host = host_activity(trace, totals.longest.time, trace.launches[totals.longest.next_launch]),
        .ends_with_scope = totals.longest.ends_with_scope,
        .copies = main_kind_of_copy(totals)};
    explain_longest_gap(totals.longest, idle);
    return Finding{.kind = FindingKind::gpu_idle,
                   .launch = totals.longest.next_launch,
                   .where = totals.longest.time,
                   .evidence = idle,
                   .lost = totals.idle};
}

} // namespace

std::vector<Finding> find_idle_time(const Trace& trace, const GpuUse& use, const Scope& scope) {
    // A thread trace sees only some CUs, so it cannot tell that the whole GPU was idle.
    if (records_are_warps(trace)) {
        return {};
    }
    std::vector<Finding> findings;
    for (int device = 0; device < std::ssize(use.devices); ++device) {
        const GpuUse::OneDevice& of_device = use.devices[static_cast<size_t>(device)];
        if (of_device.launches.empty() || !scope.has_device(device)) {
            continue;
        }
        if (auto finding = idle_time_of(trace, of_device, device, scope)) {
            findings.push_back(std::move(*finding));
        }
    }
    return findings;
}

} // namespace smscope
