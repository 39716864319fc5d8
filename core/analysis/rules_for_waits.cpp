#include "core/analysis/finding_rules.h"
#include "core/analysis/sm_room.h"
#include "core/base/units.h"

#include <algorithm>
#include <numeric>

namespace smscope {
namespace {

/// A launch takes about this long from the host to an idle GPU.
constexpr Ticks launch_latency_ns = 8000;

/// When each launch was both issued and at the head of its stream. Its start, if its issue time is unknown.
std::vector<Ticks> ready_times(const Trace& trace) {
    std::map<std::tuple<int, int, std::int64_t>, std::vector<Ticks>> ends;
    for (const LaunchTrace& launch : trace.launches) {
        ends[{launch.device, launch.process, launch.stream}].push_back(launch.time.end);
    }
    for (const Span& span : trace.spans) {
        if (span.kind == Span::Kind::copy && span.device) {
            ends[{*span.device, span.process, span.track}].push_back(span.time.end);
        }
    }
    for (auto& [stream, times] : ends) {
        std::ranges::sort(times);
    }
    std::vector<Ticks> ready;
    for (const LaunchTrace& launch : trace.launches) {
        const std::vector<Ticks>& times = ends[{launch.device, launch.process, launch.stream}];
        const auto after = std::ranges::upper_bound(times, launch.time.start);
        const Ticks issued = std::min(launch.issued.value_or(launch.time.start), launch.time.start);
        ready.push_back(after == times.begin() ? issued : std::max(issued, *std::prev(after)));
    }
    return ready;
}

class WaitFinder {
public:
    WaitFinder(const Trace& trace, const GpuUse& use)
        : trace_(trace), use_(use), ready_(ready_times(trace)) {}

    void examine(const std::vector<size_t>& by_start, const Progress& progress) {
        std::vector<Ticks> reach(by_start.size()); // The latest end so far.
        for (size_t at = 0; at < by_start.size(); ++at) {
            progress.check();
            const Suspect suspect(trace_, use_, by_start[at]);
            reach[at] = std::max(suspect.launch.time.end, at > 0 ? reach[at - 1] : INT64_MIN);
            constexpr size_t most_looked_back = 1024;
            others_.clear();
            for (size_t i = at; i-- > 0 && reach[i] > ready_[suspect.index] && at - i < most_looked_back;) {
                const LaunchTrace& other = trace_.launches[by_start[i]];
                if (other.time.end > ready_[suspect.index] &&
                    (other.stream != suspect.launch.stream || other.process != suspect.launch.process)) {
                    others_.push_back(by_start[i]);
                }
            }
            if (!others_.empty()) {
                examine_launch(suspect);
            }
        }
    }

    std::vector<Finding> findings;

private:
    void examine_launch(const Suspect& suspect) {
        const Ticks ready = ready_[suspect.index];
        const Ticks start = suspect.launch.time.start;
        const Ticks least = std::max(launch_latency_ns, suspect.launch.time.length() / 10);
        const auto last_start = [&](size_t index) { return use_.launches[index].last_start; };
        // If nothing else ran for most of the wait, the GPU was idle or in another program's hands.
        if (trace_.launches[others_.back()].time.start > std::midpoint(ready, start) &&
            start - ready >= least) {
            return;
        }
        Ticks at_head = ready;
        std::optional<size_t> ahead;
        for (const size_t other : others_) {
            // A launch cannot have held up one that overtook it.
            if (last_start(other) > at_head && last_start(other) <= start + launch_latency_ns) {
                at_head = std::min(last_start(other), start);
                ahead = other;
            }
        }
        // A program's launch that starts only after the other's end more likely waited for an event.
        if (ahead && at_head - ready >= least &&
            (trace_.scenario || start < trace_.launches[*ahead].time.end)) {
            const bool outranked = trace_.launches[*ahead].priority < suspect.launch.priority;
            add_queued(
                suspect, {ready, at_head}, *ahead,
                outranked
                    ? fmt::format("has a higher priority, and still had {}s to start", suspect.words.block)
                    : fmt::format(
                          "came first, and nothing else starts until all its {}s have, even what would fit",
                          suspect.words.block));
        }
        if (start - at_head >= least) {
            examine_head_of_queue(suspect, {at_head, start});
        } else if (suspect.use.last_start - start >= least) {
            // It started, but perhaps on only some of the SMs that had room.
            const TimeRange starting{start, suspect.use.last_start};
            const auto room = room_during(suspect, starting);
            if (room && !room->locked.empty() && 4 * std::ssize(room->locked) >= suspect.device.sm_count) {
                add_conflict(suspect, starting, *room);
            }
        }
    }

    std::optional<SmRoom> room_during(const Suspect& suspect, TimeRange time) {
        const Ticks middle = std::midpoint(time.start, time.end);
        std::erase_if(others_, [&](size_t other) {
            return trace_.launches[other].time.start > middle || trace_.launches[other].time.end <= middle;
        });
        for (const size_t other : others_) {
            block_budget_ -= std::ssize(trace_.launches[other].blocks);
        }
        return others_.empty() || block_budget_ < 0 ? std::nullopt
                                                    : room_at(trace_, suspect.index, others_, middle);
    }

    void examine_head_of_queue(const Suspect& suspect, TimeRange wait) {
        const auto room = room_during(suspect, wait);
        if (!room || room->open >= suspect.launch.cluster.count()) {
            return;
        }
        if (!room->locked.empty()) {
            add_conflict(suspect, wait, *room);
        } else {
            add_queued(
                suspect, wait, others_.back(),
                fmt::format("left no {} with room for one of its {}s, and running {}s are never pre-empted",
                            suspect.words.sm, suspect.words.block, suspect.words.block));
        }
    }

    [[nodiscard]] std::string_view event_caveat() const {
        return trace_.scenario ? ""
                               : " A wait for an event, which the trace does not show, could look the same.";
    }

    void add_queued(const Suspect& suspect, TimeRange wait, size_t ahead, const std::string& why) {
        const std::string name = brief_name(trace_.launches[ahead]);
        Finding& finding = findings.emplace_back(suspect.finding(FindingKind::queued_behind));
        finding.where = wait;
        finding.waited = wait.length();
        finding.behind = {ahead};
        finding.title = fmt::format("Queued for {} behind {}", suspect.time(wait.length()), name);
        finding.text =
            fmt::format("It was ready, but waited {} from {} on: {} {}.{}", suspect.time(wait.length()),
                        suspect.time(wait.start), name, why, event_caveat());
        finding.marker = fmt::format("{} waits", brief_name(suspect.launch));
    }

    void add_conflict(const Suspect& suspect, TimeRange wait, const SmRoom& room) {
        const LaunchTrace& launch = suspect.launch;
        Finding& finding = findings.emplace_back(suspect.finding(FindingKind::carveout_conflict));
        finding.where = wait;
        finding.behind = room.lockers;
        finding.sms = std::ssize(room.locked) < suspect.device.sm_count ? room.locked : std::vector<int>{};
        finding.marker = fmt::format("{} is locked out", brief_name(launch));
        if (wait.end <= launch.time.start) {
            Ticks end = launch.time.end - wait.length();
            for (const size_t other : others_) {
                end = std::max(end, trace_.launches[other].time.end);
            }
            finding.waited = wait.length();
            finding.lost = std::max<Ticks>(0, launch.time.end - end);
            finding.title =
                fmt::format("Carveout conflict: {} could be won back", suspect.time(*finding.lost));
            finding.text =
                fmt::format("It waited {} although {} had room for it", suspect.time(wait.length()),
                            format_count(std::ssize(room.locked), "SM"));
        } else {
            finding.title = fmt::format("Carveout conflict: locked out of {}",
                                        format_count(std::ssize(room.locked), "SM"));
            finding.text = "It had blocks waiting although those SMs had room for them";
        }
        finding.text +=
            fmt::format(". It needs a shared memory configuration of {}, and {} had set them to {}, which a "
                        "busy SM cannot "
                        "change. Give both the same carveout.{}",
                        format_bytes(room.needed_config), brief_name(trace_.launches[room.lockers.front()]),
                        format_bytes(room.largest_locked_config), finding.waited ? event_caveat() : "");
    }

    const Trace& trace_;
    const GpuUse& use_;
    std::vector<Ticks> ready_;
    std::vector<size_t> others_; ///< Started before the launch in hand, and still running when it was ready.
    /// Bounds the work on a trace where thousands of launches wait behind a huge one.
    std::int64_t block_budget_ = 200'000'000;
};

} // namespace

std::vector<Finding> find_waits(const Trace& trace, const GpuUse& use, const Progress& progress) {
    if (trace.unit != TimeUnit::nanoseconds) {
        return {};
    }
    WaitFinder finder(trace, use);
    for (const GpuUse::OneDevice& device : use.devices) {
        finder.examine(device.launches, progress);
    }
    return std::move(finder.findings);
}

} // namespace smscope
