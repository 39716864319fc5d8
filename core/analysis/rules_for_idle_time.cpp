// Finds the gaps in which a GPU ran no kernel, and what else the trace shows during them: copies, host calls
// that wait, or a launch that the host had not yet issued.

#include "core/analysis/finding_rules.h"

#include <algorithm>

namespace smscope {
namespace {

using IdleCause = evidence::IdleGpu::Cause;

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
    LaunchIndex next_launch = 0;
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
    Ticks recorders = 0;
    IdleGap longest;

    void add(const IdleGap& gap) {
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

IdleTotals add_up_gaps(const Trace& trace, const GpuUse::OneDevice& use, int device) {
    SpanCover copies(trace.spans, [&](const Span& span) {
        return span.kind == Span::Kind::copy && span.device.value_or(device) == device;
    });
    SpanCover calls(trace.spans, [](const Span& span) { return span.kind == Span::Kind::host_wait; });
    const auto start_of = [&](LaunchIndex index) { return trace.launches[index].time.start; };
    IdleTotals totals;
    for (const Stretch& stretch : use.stretches) {
        totals.recorders += stretch.recorders;
        if (stretch.running > 0 || stretch.recorders == stretch.time.length()) {
            continue;
        }
        // The program answers only for the rest.
        const TimeRange time{stretch.time.start + stretch.recorders, stretch.time.end};
        const LaunchIndex next = *std::ranges::lower_bound(use.launches, stretch.time.end, {}, start_of);
        IdleGap gap{time, next, copies.of(time), calls.of(time)};
        const Ticks issued = trace.launches[next].issued.value_or(gap.time.start);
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
        return IdleCause::late_launch;
    }
    return totals.copying > half ? IdleCause::copy : IdleCause::unknown;
}

std::optional<Finding> idle_time_of(const Trace& trace, const GpuUse& use, size_t device) {
    constexpr double least_share = 0.10;
    constexpr Ticks least_ticks = 5000;
    const IdleTotals totals = add_up_gaps(trace, use.devices[device], static_cast<int>(device));
    if (totals.idle < least_ticks) {
        return {};
    }
    const std::vector<Stretch>& stretches = use.devices[device].stretches;
    const Ticks elapsed = stretches.back().time.end - stretches.front().time.start;
    if (static_cast<double>(totals.idle) < least_share * static_cast<double>(elapsed)) {
        return {};
    }
    evidence::IdleGpu idle{.elapsed = elapsed,
                           .gaps = totals.gaps,
                           .late = totals.late,
                           .copying = totals.copying,
                           .recorders = totals.recorders,
                           .main_cause = main_cause_of(totals, trace)};
    explain_longest_gap(totals.longest, idle);
    return Finding{.kind = FindingKind::gpu_idle,
                   .launch = totals.longest.next_launch,
                   .where = totals.longest.time,
                   .evidence = idle,
                   .lost = totals.idle};
}

} // namespace

std::vector<Finding> find_idle_time(const Trace& trace, const GpuUse& use) {
    // A thread trace sees only some CUs, so it cannot tell that the whole GPU was idle.
    if (records_are_warps(trace)) {
        return {};
    }
    std::vector<Finding> findings;
    for (size_t device = 0; device < use.devices.size(); ++device) {
        if (auto finding = idle_time_of(trace, use, device)) {
            findings.push_back(std::move(*finding));
        }
    }
    return findings;
}

} // namespace smscope
