#include "core/analysis/finding_rules.h"
#include "core/base/units.h"

#include <algorithm>

namespace smscope {
namespace {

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
        Ticks reached = time.start;
        Ticks longest = 0;
        const auto count = [&](const Span* span) {
            const Ticks end = std::min(span->time.end, time.end);
            answer.covered += std::max<Ticks>(0, end - std::max(reached, span->time.start));
            reached = std::max(reached, end);
            if (const Ticks length = end - std::max(span->time.start, time.start); length > longest) {
                longest = length;
                answer.most = span;
            }
        };
        if (latest_ != nullptr) {
            count(latest_);
        }
        for (; next_ < spans_.size() && spans_[next_]->time.start < time.end; ++next_) {
            count(spans_[next_]);
            latest_ =
                latest_ == nullptr || spans_[next_]->time.end > latest_->time.end ? spans_[next_] : latest_;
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
    size_t next_launch = 0;
    SpanCover::Answer copies;
    SpanCover::Answer calls;
    Ticks late = 0; ///< Until the next launch was issued, less the copies.
};

std::string cause_of_gap(const IdleGap& gap, const Suspect& next) {
    const Ticks length = gap.time.length();
    if (gap.copies.most != nullptr && gap.copies.covered > length / 2) {
        const Span& copy = *gap.copies.most;
        return fmt::format("during {}{}", copy.name, copy.bytes > 0 ? " of " + format_bytes(copy.bytes) : "");
    }
    if (gap.calls.most != nullptr && gap.calls.covered > length / 2) {
        return fmt::format("while the host was in {}", gap.calls.most->name);
    }
    return (gap.late > length / 2 ? "until the host issued " : "before ") + brief_name(next.launch);
}

std::optional<Finding> idle_time_of(const Trace& trace, const GpuUse& use, size_t device) {
    constexpr double least_share = 0.10;
    constexpr Ticks least_ticks = 5000;
    const auto& [launches, stretches] = use.devices[device];
    SpanCover copies(trace.spans, [&](const Span& span) {
        return span.kind == Span::Kind::copy && span.device.value_or(device) == static_cast<int>(device);
    });
    SpanCover calls(trace.spans, [](const Span& span) { return span.kind == Span::Kind::host_wait; });
    IdleGap longest;
    std::int64_t gaps = 0;
    Ticks idle = 0;
    Ticks copying = 0;
    Ticks late = 0;
    Ticks in_calls = 0;
    for (const Stretch& stretch : stretches) {
        if (stretch.running > 0) {
            continue;
        }
        const size_t next = *std::ranges::lower_bound(
            launches, stretch.time.end, {}, [&](size_t index) { return trace.launches[index].time.start; });
        IdleGap gap{stretch.time, next, copies.of(stretch.time), calls.of(stretch.time)};
        const Ticks issued = trace.launches[next].issued.value_or(stretch.time.start);
        gap.late =
            std::clamp<Ticks>(issued - stretch.time.start, 0, stretch.time.length() - gap.copies.covered);
        ++gaps;
        idle += stretch.time.length();
        copying += gap.copies.covered;
        late += gap.late;
        in_calls += std::min(gap.late, gap.calls.covered);
        longest = gap.time.length() > longest.time.length() ? gap : longest;
    }
    const auto elapsed =
        static_cast<double>(gaps > 0 ? stretches.back().time.end - stretches.front().time.start : 0);
    if (idle < least_ticks || static_cast<double>(idle) < least_share * elapsed) {
        return {};
    }
    const Suspect next(trace, use, longest.next_launch);
    Finding finding = next.finding(FindingKind::gpu_idle);
    finding.lost = idle;
    finding.where = longest.time;
    finding.marker = "GPU idle";
    finding.title = fmt::format(
        "Idle GPU{}: {} with no kernel",
        use.devices.size() > 1 ? fmt::format(" {}", next.device.gpu_index.value_or(static_cast<int>(device)))
                               : "",
        next.time(idle));
    finding.text = fmt::format("No kernel ran for {} of {}",
                               format_percent(static_cast<double>(idle) / elapsed), next.time(elapsed));
    if (gaps > 1) {
        finding.text += fmt::format(", in {}.", format_count(gaps, "gap"));
        if (late > idle / 100) {
            finding.text +=
                fmt::format(" For {}, the host had not yet issued the next kernel.", next.time(late));
        }
        if (copying > idle / 100) {
            finding.text += fmt::format(" Copies fill {}.", next.time(copying));
        }
        finding.text += fmt::format(" The longest gap is {}", next.time(longest.time.length()));
    }
    finding.text += fmt::format(", from {}, {}.", next.time(longest.time.start), cause_of_gap(longest, next));
    if (in_calls > idle / 2) {
        finding.text += " Most of it went in host calls that wait, allocate or load: warm up first, and "
                        "synchronise less.";
    } else if (!trace.scenario && late > idle / 2) {
        finding.text += " Fewer, larger kernels or a CUDA graph take load off the host.";
    } else if (copying > idle / 2) {
        finding.text += " A copy from pinned memory in its own stream can overlap kernels.";
    }
    return finding;
}

} // namespace

std::vector<Finding> find_idle_time(const Trace& trace, const GpuUse& use) {
    std::vector<Finding> findings;
    // A thread trace sees only some CUs, so it cannot tell that the whole GPU was idle.
    for (size_t device = 0; device < use.devices.size() && !records_are_warps(trace); ++device) {
        if (auto finding = idle_time_of(trace, use, device)) {
            findings.push_back(std::move(*finding));
        }
    }
    return findings;
}

} // namespace smscope
